package com.wetest.uia2.stub;

public interface AutomatorService {
    String setText(String handle, String text);

    String deviceInfo();

    boolean click(int x, int y);
}
