package android.net;

public record Credentials(int getUid) {}
