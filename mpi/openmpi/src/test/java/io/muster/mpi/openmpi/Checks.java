package io.muster.mpi.openmpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the programs of these tests share. */
final class Checks {
  static final Intracomm WORLD = MPI.COMM_WORLD;

  private Checks() {}

  static void assertError(int errorClass, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            MPIException.class,
            e -> assertThat(e.getErrorClass()).as(e.getMessage()).isEqualTo(errorClass));
  }

  static IntBuffer ints(int... values) {
    return MPI.newIntBuffer(values.length).put(0, values);
  }

  static int[] contents(IntBuffer buffer) {
    int[] values = new int[buffer.capacity()];
    buffer.duplicate().clear().get(values);
    return values;
  }

  /** Returns an op that appends the later operand's digit, and so shows the order of operands. */
  static Op digits() {
    return new Op(
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            int[] later = (int[]) inOut;
            Arrays.setAll(later, i -> Integer.parseInt(((int[]) in)[i] + "" + later[i]));
          }
        },
        false);
  }
}
