package io.muster.runtime.codec;

/** Marks a runtime object that travels as a token from {@link Handles}, never as itself. */
public interface Handle {
  /** Returns the handle that this one stands in for, as the test kit's do, or else this one. */
  default Handle original() {
    return this;
  }
}
