package mpi;

import io.muster.mpi.core.Basic;
import io.muster.mpi.core.Combiner;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.Reducer;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** How a reduction combines two operands. They are always combined in rank order. */
public class Op {
  public int opCode;

  private final @Nullable Reducer builtIn;
  private final @Nullable User_function function;

  Op(Reducer builtIn, int opCode) {
    this.builtIn = builtIn;
    this.function = null;
    this.opCode = opCode;
  }

  public Op(User_function function, boolean commutes) throws MPIException {
    this(function, commutes, 0);
  }

  public Op(User_function function, boolean commutes, int opCode) throws MPIException {
    this.builtIn = null;
    this.function = function;
    this.opCode = opCode;
  }

  /**
   * Returns the core's op. A user's function will get arrays of the class that holds {@code
   * operand}.
   */
  Reducer reducer(Datatype datatype, Data operand) {
    if (builtIn != null) {
      return builtIn;
    } else if (function == null) {
      throw new MPIException("the op has no function");
    }
    return Reducer.of(
        "a user's op", new UserCombiner(function, datatype, operand.storage().getClass()));
  }

  /** Does nothing, since an op holds nothing to free. */
  public void free() throws MPIException {}

  /** Does nothing. The JVM ignores an empty finalizer, but a compiled program may call it. */
  @Override
  @SuppressWarnings({"deprecation", "removal", "Finalize"})
  public void finalize() throws MPIException {}

  /**
   * Functions written for MPJ Express count on what it happens to give them: all of the call's
   * items at once, at offset 0, in arrays of the class that the program passed.
   */
  private record UserCombiner(User_function function, Datatype datatype, Class<?> arrayType)
      implements Combiner {
    @Override
    public void combine(Data in, Data inOut) {
      Data left = copyOf(in);
      Data right = copyOf(inOut);
      function.Call(
          left.storage(), left.offset(), right.storage(), right.offset(), in.count(), datatype);
      right.copyTo(inOut);
    }

    @Override
    public boolean needsAllItems() {
      return true;
    }

    private Data copyOf(Data data) {
      Data copy = Data.allocate(data.count(), data.type());
      if (data.wire() == Basic.OBJECT) {
        Object array =
            Array.newInstance(arrayType.getComponentType(), Array.getLength(copy.storage()));
        copy = Data.of(array, copy.offset(), data.count(), data.type());
      }
      data.copyTo(copy);
      return copy;
    }
  }
}
