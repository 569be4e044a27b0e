# Runs uiautomator2's service without its TCP port, on a local socket that only adb may use.
#
#   CLASSPATH=closed-service.dex:u2.jar app_process / mobileexplorer.ClosedService SOCKET
#
# This is Dalvik assembly, since Debian has an assembler for it and no compiler from Java.
# After a change, run: python3 phone/build.py

.class public final Lmobileexplorer/ClosedService;
.super Ljava/lang/Object;
.implements Ljava/lang/Runnable;
.implements Lcom/googlecode/jsonrpc4j/ErrorResolver;

# The service's own HTTP server. It is never started, which is what would open the port.
.field private static server:Lcom/wetest/uia2/stub/AutomatorHttpServer;

# The connection that this instance serves.
.field private peer:Landroid/net/LocalSocket;


.method private constructor <init>()V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method


.method public static main([Ljava/lang/String;)V
    .locals 1
    :begin
    invoke-static {}, Lmobileexplorer/ClosedService;->silenceLogs()V
    invoke-static {}, Lmobileexplorer/ClosedService;->prepareServer()V
    const/4 v0, 0
    aget-object v0, p0, v0
    invoke-static {v0}, Lmobileexplorer/ClosedService;->listen(Ljava/lang/String;)V
    :end
    return-void

    # Other threads would keep the process, and its hold on the phone's automation, alive.
    .catch Ljava/lang/Throwable; {:begin .. :end} :failed
    :failed
    move-exception v0
    invoke-virtual {v0}, Ljava/lang/Throwable;->printStackTrace()V
    const/4 v0, 1
    invoke-static {v0}, Ljava/lang/System;->exit(I)V
    return-void
.end method


# Each of these logs requests, typed text, keys or the clipboard. A property lasts until the phone
# restarts. If one cannot be set, that throws, and the service does not run.
.method private static silenceLogs()V
    .locals 2
    sget-object v0, Lcom/wetest/uia2/Ln$Level;->ERROR:Lcom/wetest/uia2/Ln$Level;
    invoke-static {v0}, Lcom/wetest/uia2/Ln;->initLogLevel(Lcom/wetest/uia2/Ln$Level;)V
    const-string v1, "ERROR"
    const-string v0, "log.tag.UIAutomatorStub"
    invoke-static {v0, v1}, Landroid/os/SystemProperties;->set(Ljava/lang/String;Ljava/lang/String;)V
    const-string v0, "log.tag.UiDevice"
    invoke-static {v0, v1}, Landroid/os/SystemProperties;->set(Ljava/lang/String;Ljava/lang/String;)V
    const-string v0, "log.tag.UiObject"
    invoke-static {v0, v1}, Landroid/os/SystemProperties;->set(Ljava/lang/String;Ljava/lang/String;)V
    const-string v0, "log.tag.UiObject2"
    invoke-static {v0, v1}, Landroid/os/SystemProperties;->set(Ljava/lang/String;Ljava/lang/String;)V
    return-void
.end method


.method private static prepareServer()V
    .locals 4
    # The service needs a context and a main looper, which a process outside an app lacks.
    const/4 v0, 1
    invoke-static {v0, v0}, Lcom/genymobile/scrcpy/Workarounds;->apply(ZZ)V
    invoke-static {}, Luiautomator/InstrumentShellWrapper;->getInstance()Luiautomator/InstrumentShellWrapper;
    move-result-object v0
    invoke-virtual {v0}, Luiautomator/InstrumentShellWrapper;->getContext()Landroid/content/Context;

    new-instance v1, Lcom/fasterxml/jackson/databind/ObjectMapper;
    invoke-direct {v1}, Lcom/fasterxml/jackson/databind/ObjectMapper;-><init>()V
    new-instance v2, Lcom/wetest/uia2/stub/AutomatorServiceImpl;
    invoke-direct {v2}, Lcom/wetest/uia2/stub/AutomatorServiceImpl;-><init>()V
    const-class v3, Lcom/wetest/uia2/stub/AutomatorService;
    new-instance v0, Lcom/googlecode/jsonrpc4j/JsonRpcServer;
    invoke-direct {v0, v1, v2, v3}, Lcom/googlecode/jsonrpc4j/JsonRpcServer;-><init>(Lcom/fasterxml/jackson/databind/ObjectMapper;Ljava/lang/Object;Ljava/lang/Class;)V
    new-instance v1, Lmobileexplorer/ClosedService;
    invoke-direct {v1}, Lmobileexplorer/ClosedService;-><init>()V
    invoke-virtual {v0, v1}, Lcom/googlecode/jsonrpc4j/JsonRpcServer;->setErrorResolver(Lcom/googlecode/jsonrpc4j/ErrorResolver;)V

    invoke-static {}, Lcom/wetest/uia2/Main;->setupTmpdir()V
    new-instance v1, Lcom/wetest/uia2/stub/AutomatorHttpServer;
    const/4 v2, 0
    invoke-direct {v1, v2}, Lcom/wetest/uia2/stub/AutomatorHttpServer;-><init>(I)V
    const-string v2, "/jsonrpc/0"
    invoke-virtual {v1, v2, v0}, Lcom/wetest/uia2/stub/AutomatorHttpServer;->route(Ljava/lang/String;Lcom/googlecode/jsonrpc4j/JsonRpcServer;)V
    invoke-static {}, Lmobileexplorer/ClosedService;->ownCalls()Lcom/googlecode/jsonrpc4j/JsonRpcServer;
    move-result-object v0
    const-string v2, "/jsonrpc/own"
    invoke-virtual {v1, v2, v0}, Lcom/wetest/uia2/stub/AutomatorHttpServer;->route(Ljava/lang/String;Lcom/googlecode/jsonrpc4j/JsonRpcServer;)V
    sput-object v1, Lmobileexplorer/ClosedService;->server:Lcom/wetest/uia2/stub/AutomatorHttpServer;
    return-void
.end method


# Serves this class's public methods, for what uiautomator2 has no call.
.method private static ownCalls()Lcom/googlecode/jsonrpc4j/JsonRpcServer;
    .locals 4
    new-instance v1, Lcom/fasterxml/jackson/databind/ObjectMapper;
    invoke-direct {v1}, Lcom/fasterxml/jackson/databind/ObjectMapper;-><init>()V
    new-instance v2, Lmobileexplorer/ClosedService;
    invoke-direct {v2}, Lmobileexplorer/ClosedService;-><init>()V
    const-class v3, Lmobileexplorer/ClosedService;
    new-instance v0, Lcom/googlecode/jsonrpc4j/JsonRpcServer;
    invoke-direct {v0, v1, v2, v3}, Lcom/googlecode/jsonrpc4j/JsonRpcServer;-><init>(Lcom/fasterxml/jackson/databind/ObjectMapper;Ljava/lang/Object;Ljava/lang/Class;)V
    invoke-virtual {v0, v2}, Lcom/googlecode/jsonrpc4j/JsonRpcServer;->setErrorResolver(Lcom/googlecode/jsonrpc4j/ErrorResolver;)V
    return-object v0
.end method


# Whether the clipboard is empty, or holds nothing that getClipboard and setClipboard would lose.
.method public clipboardIsPlain()Z
    .locals 3
    invoke-static {}, Lcom/wetest/uia2/stub/FakeContext;->get()Lcom/wetest/uia2/stub/FakeContext;
    move-result-object v0
    const-string v1, "clipboard"
    invoke-virtual {v0, v1}, Lcom/wetest/uia2/stub/FakeContext;->getSystemService(Ljava/lang/String;)Ljava/lang/Object;
    move-result-object v0
    check-cast v0, Landroid/content/ClipboardManager;
    invoke-virtual {v0}, Landroid/content/ClipboardManager;->getPrimaryClip()Landroid/content/ClipData;
    move-result-object v0
    if-eqz v0, :plain

    invoke-virtual {v0}, Landroid/content/ClipData;->getItemCount()I
    move-result v1
    const/4 v2, 1
    if-ne v1, v2, :more

    # A password manager marks its text as sensitive there, which keeps it out of previews.
    invoke-virtual {v0}, Landroid/content/ClipData;->getDescription()Landroid/content/ClipDescription;
    move-result-object v1
    invoke-virtual {v1}, Landroid/content/ClipDescription;->getExtras()Landroid/os/PersistableBundle;
    move-result-object v1
    if-nez v1, :more

    const/4 v1, 0
    invoke-virtual {v0, v1}, Landroid/content/ClipData;->getItemAt(I)Landroid/content/ClipData$Item;
    move-result-object v0
    invoke-virtual {v0}, Landroid/content/ClipData$Item;->getUri()Landroid/net/Uri;
    move-result-object v1
    if-nez v1, :more
    invoke-virtual {v0}, Landroid/content/ClipData$Item;->getIntent()Landroid/content/Intent;
    move-result-object v1
    if-nez v1, :more
    invoke-virtual {v0}, Landroid/content/ClipData$Item;->getHtmlText()Ljava/lang/String;
    move-result-object v1
    if-nez v1, :more
    # Styled text is of another class.
    invoke-virtual {v0}, Landroid/content/ClipData$Item;->getText()Ljava/lang/CharSequence;
    move-result-object v1
    instance-of v1, v1, Ljava/lang/String;
    if-eqz v1, :more

    :plain
    const/4 v0, 1
    return v0
    :more
    const/4 v0, 0
    return v0
.end method


# Says "Listening in process N", and then gives each connection a thread, for ever.
.method private static listen(Ljava/lang/String;)V
    .locals 3
    new-instance v0, Landroid/net/LocalServerSocket;
    invoke-direct {v0, p0}, Landroid/net/LocalServerSocket;-><init>(Ljava/lang/String;)V

    invoke-static {}, Landroid/os/Process;->myPid()I
    move-result v1
    invoke-static {v1}, Ljava/lang/Integer;->toString(I)Ljava/lang/String;
    move-result-object v1
    const-string v2, "Listening in process "
    invoke-virtual {v2, v1}, Ljava/lang/String;->concat(Ljava/lang/String;)Ljava/lang/String;
    move-result-object v1
    sget-object v2, Ljava/lang/System;->out:Ljava/io/PrintStream;
    invoke-virtual {v2, v1}, Ljava/io/PrintStream;->println(Ljava/lang/String;)V

    :next
    invoke-virtual {v0}, Landroid/net/LocalServerSocket;->accept()Landroid/net/LocalSocket;
    move-result-object v2
    new-instance v1, Lmobileexplorer/ClosedService;
    invoke-direct {v1}, Lmobileexplorer/ClosedService;-><init>()V
    iput-object v2, v1, Lmobileexplorer/ClosedService;->peer:Landroid/net/LocalSocket;
    new-instance v2, Ljava/lang/Thread;
    invoke-direct {v2, v1}, Ljava/lang/Thread;-><init>(Ljava/lang/Runnable;)V
    invoke-virtual {v2}, Ljava/lang/Thread;->start()V
    goto :next
.end method


# However a connection ends, it is closed, and the process lives on.
.method public run()V
    .locals 2
    iget-object v0, p0, Lmobileexplorer/ClosedService;->peer:Landroid/net/LocalSocket;
    :serving
    invoke-static {v0}, Lmobileexplorer/ClosedService;->serve(Landroid/net/LocalSocket;)V
    :closing
    invoke-virtual {v0}, Landroid/net/LocalSocket;->close()V
    :closed
    return-void

    .catch Ljava/lang/Throwable; {:serving .. :closing} :ended
    :ended
    move-exception v1
    goto :closing

    .catch Ljava/lang/Throwable; {:closing .. :closed} :broken
    :broken
    move-exception v1
    return-void
.end method


# adb runs as root (0) or as the shell (2000). Nothing is read from anyone else.
.method private static serve(Landroid/net/LocalSocket;)V
    .locals 5
    invoke-virtual {p0}, Landroid/net/LocalSocket;->getPeerCredentials()Landroid/net/Credentials;
    move-result-object v0
    invoke-virtual {v0}, Landroid/net/Credentials;->getUid()I
    move-result v0
    if-eqz v0, :admitted
    const/16 v1, 2000
    if-eq v0, v1, :admitted
    return-void

    :admitted
    sget-object v1, Lmobileexplorer/ClosedService;->server:Lcom/wetest/uia2/stub/AutomatorHttpServer;
    new-instance v2, Lfi/iki/elonen/NanoHTTPD$DefaultTempFileManager;
    invoke-direct {v2}, Lfi/iki/elonen/NanoHTTPD$DefaultTempFileManager;-><init>()V
    invoke-virtual {p0}, Landroid/net/LocalSocket;->getInputStream()Ljava/io/InputStream;
    move-result-object v3
    invoke-virtual {p0}, Landroid/net/LocalSocket;->getOutputStream()Ljava/io/OutputStream;
    move-result-object v4
    new-instance v0, Lfi/iki/elonen/NanoHTTPD$HTTPSession;
    invoke-direct {v0, v1, v2, v3, v4}, Lfi/iki/elonen/NanoHTTPD$HTTPSession;-><init>(Lfi/iki/elonen/NanoHTTPD;Lfi/iki/elonen/NanoHTTPD$TempFileManager;Ljava/io/InputStream;Ljava/io/OutputStream;)V

    # One request a turn. It throws when the peer hangs up.
    :request
    invoke-virtual {v0}, Lfi/iki/elonen/NanoHTTPD$HTTPSession;->execute()V
    goto :request
.end method


# The form of error that uiautomator2's client reads: the class thrown, and its trace.
.method public resolveError(Ljava/lang/Throwable;Ljava/lang/reflect/Method;Ljava/util/List;)Lcom/googlecode/jsonrpc4j/ErrorResolver$JsonError;
    .locals 4
    const/16 v1, -32001
    invoke-virtual {p1}, Ljava/lang/Object;->getClass()Ljava/lang/Class;
    move-result-object v2
    invoke-virtual {v2}, Ljava/lang/Class;->getName()Ljava/lang/String;
    move-result-object v2
    invoke-static {p1}, Landroid/util/Log;->getStackTraceString(Ljava/lang/Throwable;)Ljava/lang/String;
    move-result-object v3
    new-instance v0, Lcom/googlecode/jsonrpc4j/ErrorResolver$JsonError;
    invoke-direct {v0, v1, v2, v3}, Lcom/googlecode/jsonrpc4j/ErrorResolver$JsonError;-><init>(ILjava/lang/String;Ljava/lang/Object;)V
    return-object v0
.end method
