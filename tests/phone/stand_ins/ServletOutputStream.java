package javax.servlet;

/** The JSON-RPC server names it in methods that are never called. Only a JVM minds its absence. */
public abstract class ServletOutputStream extends java.io.OutputStream {}
