package android.util;

import java.io.PrintWriter;
import java.io.StringWriter;

/** Prints what logcat would get: all but the tags that a property has raised to errors only. */
public class Log {
    public static int d(String tag, String message) {
        if (!"ERROR".equals(System.getProperty("log.tag." + tag))) {
            System.out.println("logcat " + tag + ": " + message);
        }
        return 0;
    }

    public static int i(String tag, String message) {
        return d(tag, message);
    }

    public static String getStackTraceString(Throwable thrown) {
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        return trace.toString();
    }
}
