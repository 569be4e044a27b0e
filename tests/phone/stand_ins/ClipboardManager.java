package android.content;

/** The test says what is copied, by way of `setText`. */
public class ClipboardManager {
    public static String copied = "nothing";

    public ClipData getPrimaryClip() {
        return copied.equals("nothing") ? null : new ClipData();
    }
}
