package io.muster.runtime.data;

/**
 * The base of a public value, such as a {@code Slice}, whose content users must not see. Only code
 * that can name this internal class can reach the content.
 */
public abstract class Opaque<T> {
  private final T content;

  protected Opaque(T content) {
    this.content = content;
  }

  public static <T> T contentOf(Opaque<T> value) {
    return value.content;
  }
}
