package io.muster.runtime.codec;

/** An enum constant, by its position. */
final class EnumShape implements Shape {
  private final Object[] constants;

  EnumShape(Class<?> type) {
    constants = type.getEnumConstants();
  }

  @Override
  public void write(Encoder to, Object value) {
    to.out.writeVarInt(((Enum<?>) value).ordinal(), true);
  }

  @Override
  public Object read(Decoder from) {
    return constants[from.in.readVarInt(true)];
  }
}
