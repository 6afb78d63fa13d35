package io.muster.runtime.data;

/** A public value with an internal representation. Only code that names this class reaches it. */
public abstract class Opaque<T> {
  private final T content;

  protected Opaque(T content) {
    this.content = content;
  }

  public static <T> T contentOf(Opaque<T> value) {
    return value.content;
  }
}
