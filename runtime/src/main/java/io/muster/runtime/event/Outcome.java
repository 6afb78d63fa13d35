package io.muster.runtime.event;

import io.muster.MusterException;
import io.muster.TaskFailedException;
import io.muster.runtime.codec.ObjectCodec;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How an event ended: with a value or with a failure.
 *
 * <p>Outcomes are made under the lock, where no user code may run, and decoding runs user code. So
 * an outcome that came from another rank stays encoded until a thread calls {@link #get}.
 */
public final class Outcome {
  public static final Outcome DONE = value(null);

  /** Guards {@link #unseen} and {@link #thrown}. Only failed outcomes take this lock. */
  private static final Object UNSEEN_LOCK = new Object();

  private final @Nullable Result wire;
  private final @Nullable Function<Scope, Object> decoder;
  private final boolean failed;
  private boolean decoded;
  private @Nullable Object value;
  private @Nullable RuntimeException exception;
  private boolean excused;

  /** The value's latest encoding, if that was large. See {@link #unlessUnchanged}. */
  private @Nullable Result copy;

  // Guarded by UNSEEN_LOCK, because this object's monitor is held while user code runs.
  private UnseenFailures.@Nullable Entry unseen;
  private boolean thrown;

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

  /** Returns an outcome whose value the decoder makes on first use, away from the lock. */
  public static Outcome decodedBy(Function<Scope, Object> decoder) {
    return new Outcome(null, decoder, null, null);
  }

  /** Returns an outcome that fails with an exception that the runtime made. */
  public static Outcome failed(RuntimeException own) {
    return new Outcome(null, null, null, own);
  }

  /**
   * Returns the outcome of an event that is still pending when its communicator, or a like object,
   * ends. An {@link IllegalStateException} then says only that the object was closed, so it does
   * not count as a {@linkplain #isFault fault}.
   */
  public static Outcome refused(RuntimeException own) {
    Outcome outcome = failed(own);
    outcome.excused = own instanceof IllegalStateException;
    return outcome;
  }

  public static Outcome of(Result wire) {
    return new Outcome(wire, null, null, null);
  }

  /**
   * Returns an outcome that fails with what user code threw in this JVM. Never call it under the
   * lock.
   */
  public static Outcome thrownBy(String what, Throwable thrown, @Nullable Scope scope) {
    Failure failure = Failure.thrownBy(what, thrown, codecOf(scope));
    RuntimeException exception =
        thrown instanceof MusterException own
            ? own
            : new TaskFailedException(failure.message(), thrown);
    return new Outcome(Result.failed(failure), null, null, exception);
  }

  /** Returns an equal outcome for another event. That event decodes its own copy of the value. */
  public Outcome anew() {
    return failed || wire == null ? this : of(wire);
  }

  public boolean hasFailed() {
    return failed;
  }

  /**
   * Tells whether this is a <em>fault</em>: a failure that the program has caused, by throwing or
   * by making a wrong call. A death, a revocation and a cancellation are no faults, and have their
   * own rules.
   */
  boolean isFault() {
    if (!failed || excused) {
      return false;
    }
    Failure failure = wire == null ? null : wire.failure();
    Failure.Type type =
        failure != null ? failure.type() : Failure.typeOf(Objects.requireNonNull(exception));
    return type != Failure.Type.RANK_FAILED
        && type != Failure.Type.REVOKED
        && type != Failure.Type.CANCELLED;
  }

  /**
   * Counts an event that has failed with this fault and is unattended (1), or that has since been
   * attended to (-1). The rank of the first such event is the one that reports the fault.
   */
  void countUnseen(UnseenFailures rank, int change) {
    synchronized (UNSEEN_LOCK) {
      if (!thrown) {
        if (unseen == null) {
          Failure failure = Objects.requireNonNull(wire()).failure();
          unseen = rank.newEntry(this, Objects.requireNonNull(failure));
        }
        unseen.count(change);
      }
    }
  }

  private void onThrown() {
    synchronized (UNSEEN_LOCK) {
      thrown = true;
      if (unseen != null) {
        unseen.onThrown();
      }
    }
  }

  /**
   * Returns the earlier encoding of this outcome's value if the new encoding has the same bytes,
   * and otherwise the new one. The program may have changed the object in between. If it has not, a
   * rank that holds the earlier encoding need not be sent the value again.
   */
  synchronized Result unlessUnchanged(Result encoded) {
    Result earlier = copy;
    if (earlier != null && earlier.hasBytesOf(encoded)) {
      return earlier;
    }
    copy = encoded.isLarge() ? encoded : null;
    return encoded;
  }

  /** Returns the encoded form for another rank, or null if the value has yet to be encoded. */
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
      onThrown();
      throw Failure.copyOf(exception);
    }
    return value;
  }

  /** An event that belongs to no rank knows no job's settings, so it gets the strictest codec. */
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
