package mpi;

import io.muster.mpi.core.Basic;
import io.muster.mpi.core.Elementwise;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.Reducer;
import io.muster.mpi.core.TypeMap;
import org.jspecify.annotations.Nullable;

/** How a reduction combines two items. Operands are always combined in rank order. */
public final class Op implements Freeable {
  private final boolean commutes;

  /** Null for the program's own ops and for {@link MPI#NO_OP}. */
  private final @Nullable Reducer predefined;

  private volatile @Nullable UserFunction function;

  Op(@Nullable Reducer predefined) {
    this.predefined = predefined;
    this.commutes = true;
  }

  /** Makes an op of an associative function. */
  public Op(UserFunction function, boolean commutes) {
    this.predefined = null;
    this.function = function;
    this.commutes = commutes;
  }

  /** Returns what a reduction applies to a datatype. */
  static Reducer reducerOf(Op op, Datatype type) {
    if (MPI.REPLACE.equals(op) || MPI.NO_OP.equals(op)) {
      throw ErrorClass.OP.error("REPLACE and NO_OP apply only to windows");
    }
    return accumulatorOf(op, type);
  }

  /** Returns what a window applies to a datatype. */
  static Reducer accumulatorOf(Op op, Datatype type) {
    TypeMap map = Datatype.mapOf(type);
    Reducer known = op == null ? null : op.predefined;
    if (known != null) {
      return type.complex ? onComplex(known) : onReal(known, map);
    }
    UserFunction own = op == null ? null : op.function;
    if (own == null) {
      throw ErrorClass.OP.error("the op is null, has been freed, or is NO_OP");
    }
    return Reducer.of("the program's op", (in, inOut) -> own.combine(in, inOut, type));
  }

  /** Open MPI takes bytes and booleans for unsigned numbers. */
  private static Reducer onReal(Reducer reducer, TypeMap type) {
    boolean max = reducer.equals(Reducer.MAX);
    if (!max && !reducer.equals(Reducer.MIN)) {
      return reducer;
    } else if (type.wire() == Basic.BOOLEAN) {
      return max ? Reducer.LOR : Reducer.LAND;
    } else if (type.wire() == Basic.BYTE && !type.isMixed()) {
      return max ? Elementwise.UNSIGNED_MAX : Elementwise.UNSIGNED_MIN;
    }
    return reducer;
  }

  private static Reducer onComplex(Reducer reducer) {
    if (reducer.equals(Reducer.PROD)) {
      return Elementwise.COMPLEX_PRODUCT;
    } else if (reducer.equals(Reducer.SUM) || reducer.equals(Reducer.REPLACE)) {
      return reducer;
    }
    throw ErrorClass.OP.error("%s does not apply to complex numbers", reducer);
  }

  /** Tells whether the op was declared to commute. */
  public boolean isCommutative() {
    return commutes;
  }

  @Override
  public void free() throws MPIException {
    if (function == null) {
      throw Errors.general().raise(ErrorClass.OP.error("the op is predefined or has been freed"));
    }
    function = null;
  }

  /** Tells whether the op has been freed. */
  public boolean isNull() {
    return predefined == null && function == null && !equals(MPI.NO_OP);
  }
}
