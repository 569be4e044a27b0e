package com.wetest.uia2.stub;

public class FakeContext {
    public static FakeContext get() {
        return new FakeContext();
    }

    public Object getSystemService(String name) {
        return name.equals("clipboard") ? new android.content.ClipboardManager() : null;
    }
}
