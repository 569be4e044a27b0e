package android.net;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/** A test is one user, so each peer begins by sending the uid that the kernel would give. */
public class LocalSocket {
    private final SocketChannel channel;

    LocalSocket(SocketChannel channel) {
        this.channel = channel;
    }

    public Credentials getPeerCredentials() throws IOException {
        return new Credentials(new DataInputStream(getInputStream()).readInt());
    }

    public InputStream getInputStream() {
        return Channels.newInputStream(channel);
    }

    public OutputStream getOutputStream() {
        return Channels.newOutputStream(channel);
    }

    public void close() throws IOException {
        channel.close();
    }
}
