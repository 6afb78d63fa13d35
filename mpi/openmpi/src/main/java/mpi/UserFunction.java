package mpi;

import io.muster.mpi.core.Basic;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.MpiError;
import io.muster.mpi.core.Storage;
import io.muster.mpi.core.TypeMap;
import java.nio.ByteBuffer;

/**
 * The function of an {@link Op} of the program's own. Override one of the two methods. Each
 * replaces every item of its second argument with the matching item of the first, combined with it;
 * the first comes from the lower ranks. It runs on the thread that makes or completes the
 * reduction.
 */
public abstract class UserFunction {
  /** Creates one. */
  public UserFunction() {}

  /** Combines arrays of the datatype's element type, which for a struct or a pair is byte. */
  public void call(Object in, Object inOut, int count, Datatype type) throws MPIException {
    throw new UnsupportedOperationException(
        getClass().getName() + " must override call(Object, Object, int, Datatype)");
  }

  /** Combines buffers in the machine's byte order. Booleans always go to the other method. */
  public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) throws MPIException {
    Data result = elements(inOut, type);
    Object array = result.toArray();
    call(elements(in, type).toArray(), array, count, type);
    result.fill(array);
  }

  private static Data elements(ByteBuffer bytes, Datatype type) {
    return Data.of(bytes, 0, bytes.capacity() / type.base.bytes(), TypeMap.of(type.base));
  }

  /** Calls the function on copies that are laid out as the datatype says, from index 0 on. */
  final void combine(Data in, Data inOut, Datatype type) {
    Data left = copy(in, type);
    Data right = copy(inOut, type);
    try {
      if (left.storage() instanceof ByteBuffer a && right.storage() instanceof ByteBuffer b) {
        call(a, b, in.count(), type);
      } else {
        call(left.storage(), right.storage(), in.count(), type);
      }
    } catch (MPIException e) {
      throw new MpiError(ErrorClass.OTHER, "the op's function threw " + e, e);
    }
    right.copyTo(inOut);
  }

  private static Data copy(Data data, Datatype type) {
    TypeMap map = data.type();
    int bytes =
        Math.toIntExact(
            (data.count() - 1) * map.extent() + Math.max(map.extent(), map.trueUpperBound()));
    Object storage =
        type.base == Basic.BOOLEAN ? new boolean[bytes] : Storage.bytes(new byte[bytes], 0, bytes);
    Data copy = Data.of(storage, 0, data.count(), map);
    data.copyTo(copy);
    return copy;
  }
}
