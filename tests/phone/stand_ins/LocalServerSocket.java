package android.net;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;

/** A socket in the working folder, since Java has no abstract ones. */
public class LocalServerSocket {
    private final ServerSocketChannel channel;

    public LocalServerSocket(String name) throws IOException {
        channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        channel.bind(UnixDomainSocketAddress.of(name));
    }

    public LocalSocket accept() throws IOException {
        return new LocalSocket(channel.accept());
    }
}
