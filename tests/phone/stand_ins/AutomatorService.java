package com.wetest.uia2.stub;

public interface AutomatorService {
    String setText(String handle, String text);

    boolean click(int x, int y);
}
