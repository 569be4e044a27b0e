package android.os;

public class SystemProperties {
    public static void set(String key, String value) {
        if (Boolean.getBoolean("read-only")) {
            throw new RuntimeException("failed to set system property");
        }
        System.setProperty(key, value);
    }
}
