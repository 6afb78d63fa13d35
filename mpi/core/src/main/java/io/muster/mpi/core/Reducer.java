package io.muster.mpi.core;

import io.muster.Op;
import org.jspecify.annotations.Nullable;

/**
 * What MPI calls an op. It is one of Muster's ops, which work element by element, or a {@link
 * Combiner}. Operands are always combined in rank order, so no op has to commute. Immutable.
 */
public final class Reducer {
  public static final Reducer MAX = builtIn("MAX", Op.MAX, Op.MAX, null);
  public static final Reducer MIN = builtIn("MIN", Op.MIN, Op.MIN, null);
  public static final Reducer SUM = builtIn("SUM", Op.SUM, Op.SUM, null);
  public static final Reducer PROD = builtIn("PROD", Op.PRODUCT, Op.PRODUCT, null);
  public static final Reducer BAND = builtIn("BAND", Op.AND, null, Op.AND);
  public static final Reducer BOR = builtIn("BOR", Op.OR, null, Op.OR);
  public static final Reducer BXOR = builtIn("BXOR", Op.XOR, null, Op.XOR);
  public static final Reducer REPLACE = builtIn("REPLACE", Op.REPLACE, Op.REPLACE, Op.REPLACE);
  public static final Reducer LAND =
      builtIn("LAND", Op.ofLong((a, b) -> a != 0 && b != 0 ? 1 : 0), null, Op.AND);
  public static final Reducer LOR =
      builtIn("LOR", Op.ofLong((a, b) -> a != 0 || b != 0 ? 1 : 0), null, Op.OR);
  public static final Reducer LXOR =
      builtIn("LXOR", Op.ofLong((a, b) -> (a != 0) != (b != 0) ? 1 : 0), null, Op.XOR);
  public static final Reducer MAXLOC = of("MAXLOC", new Extremes(true));
  public static final Reducer MINLOC = of("MINLOC", new Extremes(false));

  private final String name;
  private final @Nullable Op onIntegers;
  private final @Nullable Op onFloats;
  private final @Nullable Op onBooleans;
  private final @Nullable Combiner combiner;

  private Reducer(
      String name,
      @Nullable Op onIntegers,
      @Nullable Op onFloats,
      @Nullable Op onBooleans,
      @Nullable Combiner combiner) {
    this.name = name;
    this.onIntegers = onIntegers;
    this.onFloats = onFloats;
    this.onBooleans = onBooleans;
    this.combiner = combiner;
  }

  private static Reducer builtIn(
      String name, Op onIntegers, @Nullable Op onFloats, @Nullable Op onBooleans) {
    return new Reducer(name, onIntegers, onFloats, onBooleans, null);
  }

  public static Reducer of(String name, Combiner combiner) {
    return new Reducer(name, null, null, null, combiner);
  }

  /** Returns null if this is one of Muster's ops. */
  public @Nullable Combiner combiner() {
    return combiner;
  }

  /** Returns Muster's op for a datatype, or throws if there is none. */
  public Op op(TypeMap type) {
    Op op =
        switch (type.wire()) {
          case BYTE, CHAR, SHORT, INT, LONG -> onIntegers;
          case FLOAT, DOUBLE -> onFloats;
          case BOOLEAN -> onBooleans;
          case OBJECT -> null;
        };
    if (op == null || type.isMixed()) {
      throw ErrorClass.OP.error("%s does not apply to %s", name, type);
    }
    return op;
  }

  @Override
  public String toString() {
    return name;
  }
}
