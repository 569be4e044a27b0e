package androidx.test.uiautomator;

public class UiDevice {}
