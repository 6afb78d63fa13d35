package io.muster.runtime.codec;

import java.util.List;

/** Sends a value through a codec and back. */
final class Copies {
  static final ClassLoader LOADER = Copies.class.getClassLoader();
  private static final ObjectCodec CODEC = new ObjectCodec(List.of(), LOADER, 500);

  private Copies() {}

  static <T> T of(T value) {
    return of(CODEC, value);
  }

  @SuppressWarnings("unchecked")
  static <T> T of(ObjectCodec codec, T value) {
    return (T) codec.decode(codec.encode(value, Handles.NONE), Handles.NONE);
  }
}
