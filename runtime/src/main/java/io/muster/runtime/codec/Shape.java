package io.muster.runtime.codec;

/** How the body of one kind of value is written and read. Shared between threads. */
interface Shape {
  void write(Encoder to, Object value) throws ReflectiveOperationException;

  Object read(Decoder from) throws ReflectiveOperationException;
}
