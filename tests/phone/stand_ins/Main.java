package com.wetest.uia2;

/** The real one would make /data/local/tmp/u2 on this computer. */
public class Main {
    public static void setupTmpdir() {}
}
