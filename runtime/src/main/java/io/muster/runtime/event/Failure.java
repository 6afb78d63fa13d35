package io.muster.runtime.event;

import io.muster.DeadlockException;
import io.muster.JobFailedException;
import io.muster.MismatchException;
import io.muster.MusterException;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.TaskFailedException;
import io.muster.WaitInterruptedException;
import io.muster.WaitTimeoutException;
import io.muster.runtime.codec.ExceptionData;
import io.muster.runtime.codec.ObjectCodec;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Why an event failed, in a form that can be sent to another rank. */
public record Failure(
    Type type, String message, List<Integer> ranks, @Nullable ExceptionData cause) {
  /** The class of exception that the failure is thrown as. */
  public enum Type {
    TASK_FAILED,
    RANK_FAILED,
    REVOKED,
    MISMATCH,
    DEADLOCK,
    TIMEOUT,
    INTERRUPTED,
    CANCELLED,
    ILLEGAL_ARGUMENT,
    ILLEGAL_STATE,
    OTHER
  }

  public static Failure of(Type type, String message) {
    return new Failure(type, message, List.of(), null);
  }

  /**
   * Describes an exception that user code threw. One of Muster's own exceptions keeps its type, and
   * any other becomes the cause of a {@code TaskFailedException}. This calls the exception's
   * methods, which are user code, so never call it under the lock.
   */
  public static Failure thrownBy(String what, Throwable thrown, ObjectCodec codec) {
    if (thrown instanceof MusterException own
        && (typeOf(own) != Type.OTHER
            || own.getClass() == MusterException.class
            || own instanceof OutOfHeapException)) {
      Throwable cause = own.getCause();
      return of(own, cause == null ? null : ExceptionData.of(cause, codec));
    }
    ExceptionData data = ExceptionData.of(thrown, codec);
    return new Failure(Type.TASK_FAILED, what + " threw " + describe(thrown), List.of(), data);
  }

  /** Returns {@code toString()} of an exception, even one whose methods throw. */
  public static String describe(Throwable thrown) {
    try {
      return ExceptionData.clip(String.valueOf(thrown));
    } catch (Throwable unanswered) {
      return thrown.getClass().getName();
    }
  }

  /** Describes an exception that the runtime made. */
  public static Failure of(RuntimeException own) {
    Throwable cause = own.getCause();
    return of(own, cause == null ? null : ExceptionData.of(cause));
  }

  private static Failure of(RuntimeException own, @Nullable ExceptionData cause) {
    List<Integer> ranks =
        own instanceof RankFailedException death ? List.copyOf(death.ranks()) : List.of();
    return new Failure(
        typeOf(own), ExceptionData.clip(String.valueOf(own.getMessage())), ranks, cause);
  }

  static Type typeOf(RuntimeException own) {
    List<Class<?>> byType =
        List.of(
            TaskFailedException.class,
            RankFailedException.class,
            RevokedException.class,
            MismatchException.class,
            DeadlockException.class,
            WaitTimeoutException.class,
            WaitInterruptedException.class,
            CancellationException.class,
            IllegalArgumentException.class,
            IllegalStateException.class);
    int index = byType.indexOf(own.getClass());
    return index < 0 ? Type.OTHER : Type.values()[index];
  }

  /**
   * Rebuilds the exception. This runs users' serializers and constructors, so never call it under
   * the lock.
   */
  public RuntimeException toException(ObjectCodec codec) {
    return withCause(cause == null ? null : cause.toThrowable(codec));
  }

  /**
   * Copies an exception that several calls may throw, so that each call's copy shows that caller's
   * stack. The copy has the same cause. A user's own subclass cannot be copied, and is returned as
   * it is.
   */
  public static RuntimeException copyOf(RuntimeException kept) {
    if (kept instanceof OutOfHeapException shortage) {
      return shortage.copy();
    } else if (kept instanceof JobFailedException) {
      return new JobFailedException(String.valueOf(kept.getMessage()), kept.getCause());
    }
    boolean known = typeOf(kept) != Type.OTHER || kept.getClass() == MusterException.class;
    return known ? of(kept, null).withCause(kept.getCause()) : kept;
  }

  /** Returns about how many bytes of memory this failure takes. */
  long footprint() {
    return message.length() + (cause == null ? 0 : cause.footprint());
  }

  private RuntimeException withCause(@Nullable Throwable inner) {
    return switch (type) {
      case TASK_FAILED -> new TaskFailedException(message, inner);
      case RANK_FAILED -> new RankFailedException(message, Set.copyOf(ranks));
      case REVOKED -> new RevokedException(message, inner);
      case MISMATCH -> new MismatchException(message, inner);
      case DEADLOCK -> new DeadlockException(message, inner);
      case TIMEOUT -> new WaitTimeoutException(message, inner);
      case INTERRUPTED -> new WaitInterruptedException(message, inner);
      case CANCELLED -> new CancellationException(message);
      case ILLEGAL_ARGUMENT -> new IllegalArgumentException(message, inner);
      case ILLEGAL_STATE -> new IllegalStateException(message, inner);
      case OTHER -> new MusterException(message, inner);
    };
  }
}
