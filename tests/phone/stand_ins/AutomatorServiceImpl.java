package com.wetest.uia2.stub;

import com.wetest.uia2.Ln;

/** In place of the part that needs a phone. It logs text wherever the real one does. */
public class AutomatorServiceImpl implements AutomatorService {
    public AutomatorServiceImpl() {
        if (Boolean.getBoolean("taken")) {
            new Thread(java.util.concurrent.locks.LockSupport::park).start();
            throw new IllegalStateException("UiAutomationService already registered!");
        }
    }

    public String setText(String handle, String text) {
        android.util.Log.d("UiObject", text);
        android.util.Log.d("UiObject2", text);
        android.util.Log.d("UiDevice", text);
        Ln.i(text);
        android.content.ClipboardManager.copied = text;
        return text;
    }

    public String deviceInfo() {
        return "a JVM";
    }

    public boolean click(int x, int y) {
        throw new SecurityException("requires INJECT_EVENTS permission");
    }
}
