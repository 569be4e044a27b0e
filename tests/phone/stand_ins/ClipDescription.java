package android.content;

import android.os.PersistableBundle;

public class ClipDescription {
    public PersistableBundle getExtras() {
        return ClipboardManager.copied.equals("sensitive") ? new PersistableBundle() : null;
    }
}
