package io.muster.runtime.event;

import io.muster.MusterException;
import io.muster.TaskFailedException;
import io.muster.runtime.codec.ObjectCodec;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How an event ended. What came from another rank stays encoded until someone asks, because
 * decoding runs user code and outcomes are made under the lock.
 */
public final class Outcome {
  public static final Outcome DONE = value(null);

  private final @Nullable Result wire;
  private final @Nullable Function<Scope, Object> decoder;
  private final boolean failed;
  private boolean decoded;
  private @Nullable Object value;
  private @Nullable RuntimeException exception;

  private Outcome(
      @Nullable Result wire,
      @Nullable Function<Scope, Object> decoder,
      @Nullable Object value,
      @Nullable RuntimeException exception) {
    this.wire = wire;
    this.decoder = decoder;
    this.value = value;
    this.exception = exception;
    this.failed = exception != null || (wire != null && wire.failure() != null);
    this.decoded = exception != null;
  }

  public static Outcome value(@Nullable Object value) {
    return new Outcome(null, null, value, null);
  }

  /** For a value that takes user code to make. */
  public static Outcome decodedBy(Function<Scope, Object> decoder) {
    return new Outcome(null, decoder, null, null);
  }

  /** For an exception that the runtime made. */
  public static Outcome failed(RuntimeException own) {
    return new Outcome(null, null, null, own);
  }

  public static Outcome of(Result wire) {
    return new Outcome(wire, null, null, null);
  }

  /** For what user code threw in this JVM. Never call it under the lock. */
  public static Outcome thrownBy(String what, Throwable thrown, @Nullable Scope scope) {
    Failure failure = Failure.thrownBy(what, thrown, codecOf(scope));
    RuntimeException exception =
        thrown instanceof MusterException own
            ? own
            : new TaskFailedException(failure.message(), thrown);
    return new Outcome(Result.failed(failure), null, null, exception);
  }

  public boolean hasFailed() {
    return failed;
  }

  /** Returns the form that travels, or null if a value would have to be encoded first. */
  public @Nullable Result wire() {
    if (wire != null || decoder != null) {
      return wire;
    }
    if (exception != null) {
      return Result.failed(Failure.of(exception));
    }
    return value == null ? Result.NULL : null;
  }

  /** Returns the value or throws the failure. Never call it under the lock. */
  public @Nullable Object get(@Nullable Scope scope) {
    if (wire != null || decoder != null) {
      decode(scope);
    }
    if (exception != null) {
      throw Failure.copyOf(exception);
    }
    return value;
  }

  /** An event of no rank knows no job's settings, so it takes the strictest. */
  private static ObjectCodec codecOf(@Nullable Scope scope) {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return scope != null ? scope.codec() : new ObjectCodec(List.of(), List.of(), true, loader, 1);
  }

  private synchronized void decode(@Nullable Scope scope) {
    if (decoded) {
      return;
    }
    Failure failure = wire == null ? null : wire.failure();
    if (failure != null) {
      exception = failure.toException(codecOf(scope));
    } else if (scope != null && wire != null) {
      value = wire.decode(scope);
    } else if (scope != null && decoder != null) {
      value = decoder.apply(scope);
    }
    decoded = true;
  }
}
