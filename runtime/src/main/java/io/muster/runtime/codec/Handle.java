package io.muster.runtime.codec;

/** Marks a runtime object that travels as a token from {@link Handles}, never as itself. */
public interface Handle {}
