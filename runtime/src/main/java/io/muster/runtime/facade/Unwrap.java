package io.muster.runtime.facade;

import io.muster.Op;
import io.muster.Slice;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Reads what stands behind a slice or an op, which the public classes do not show. */
final class Unwrap {
  private static final VarHandle SPAN = field(Slice.class, "span", Span.class);
  private static final VarHandle REDUCTION = field(Op.class, "reduction", Reduction.class);

  private Unwrap() {}

  static Span span(@Nullable Slice slice) {
    if (slice == null) {
      throw new IllegalArgumentException("this rank needs a slice for this call, but got null");
    }
    return (Span) SPAN.get(slice);
  }

  static Reduction reduction(@Nullable Op op) {
    if (op == null) {
      throw new IllegalArgumentException("this call needs an op, but got null");
    }
    return (Reduction) REDUCTION.get(op);
  }

  private static VarHandle field(Class<?> owner, String name, Class<?> type) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .findVarHandle(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new ExceptionInInitializerError(e);
    }
  }
}
