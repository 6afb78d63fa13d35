package io.muster.runtime.file;

import io.muster.Communicator;
import io.muster.MismatchException;
import io.muster.MusterException;
import io.muster.Op;
import io.muster.Slice;
import io.muster.UserEvent;
import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.collective.OuterCollective;
import io.muster.runtime.data.Span;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of one collective call on a file. It keeps a failure of this rank's until all
 * ranks can throw it together. It uses only the communicator's public calls, which bring deaths,
 * revocation and deadlock reports with them.
 */
public final class FileCall {
  private static final int ARGUMENT = 0;
  private static final int MISMATCH = 1;
  private static final int OTHER = 2;

  final Communicator communicator;
  private final CollectiveKind name;
  final Path file;
  private final Function<Span, Slice> slices;
  private @Nullable Throwable failure;

  interface LocalAction {
    void run() throws IOException;
  }

  interface LocalResult<T> {
    T get() throws IOException;
  }

  public FileCall(
      Communicator communicator, CollectiveKind name, Path file, Function<Span, Slice> slices) {
    this.communicator = communicator;
    this.name = name;
    this.file = file;
    this.slices = slices;
  }

  /** Collective: takes all the steps of the call, whose collectives then bear its name. */
  public <T> T get(Function<FileCall, T> steps) {
    return OuterCollective.during(name, () -> steps.apply(this));
  }

  /** Collective: does what {@link #get} does, for a call without a result. */
  public void run(Consumer<FileCall> steps) {
    var unused =
        get(
            call -> {
              steps.accept(call);
              return call;
            });
  }

  int rank() {
    return communicator.rank();
  }

  String fileName() {
    return String.valueOf(file.getFileName());
  }

  boolean isNpy() {
    return hasSuffix(".npy");
  }

  boolean hasSuffix(String lowerCase) {
    return fileName().toLowerCase(Locale.ROOT).endsWith(lowerCase);
  }

  /** Local: takes a step unless one has failed, and keeps what it throws for {@link #together}. */
  void attempt(LocalAction step) {
    try {
      if (failure == null) {
        step.run();
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      failure = e;
    }
  }

  /** Collective: takes a step, then throws the failure of the lowest rank that has had one. */
  void together(LocalAction step) {
    attempt(step);
    Throwable own = failure;
    int size = communicator.size();
    int first = (int) communicator.allReduce(own == null ? size : rank(), Op.MIN);
    if (first == size) {
      return;
    }
    char[] text = own == null ? new char[0] : describe(own).toCharArray();
    int kind =
        own instanceof MismatchException
            ? MISMATCH
            : own instanceof IllegalArgumentException ? ARGUMENT : OTHER;
    int[] head = {kind, text.length};
    communicator.broadcast(Slice.of(head), first);
    text = first == rank() ? text : new char[head[1]];
    communicator.broadcast(Slice.of(text), first);
    String message = new String(text);
    Throwable cause = first == rank() ? own : null;
    throw switch (head[0]) {
      case ARGUMENT -> new IllegalArgumentException(message, cause);
      case MISMATCH -> new MismatchException(message, cause);
      default -> new MusterException(message, cause);
    };
  }

  /** Collective: does what {@link #together} does, and returns what the step made. */
  <T> T obtain(LocalResult<T> step) {
    AtomicReference<T> result = new AtomicReference<>();
    together(() -> result.set(step.get()));
    return Objects.requireNonNull(result.get());
  }

  /** Local: has one of the rank's workers run an action, as an event's callback. */
  @SuppressWarnings("NullAway") // Unlike any other value, null does not load Kryo.
  void inBackground(Runnable action) {
    try (UserEvent<Void> start = communicator.newEvent()) {
      start.map(
          nothing -> {
            action.run();
            return null;
          });
      start.trigger(null);
    }
  }

  String describe(Throwable thrown) {
    String reason =
        thrown instanceof NoSuchFileException
            ? "there is no such file"
            : thrown instanceof AccessDeniedException
                ? "permission denied"
                : Objects.requireNonNullElse(thrown.getMessage(), thrown.toString());
    String verb = name == CollectiveKind.FILE_WRITE ? "write" : "read";
    return "rank %s cannot %s %s: %s".formatted(rank(), verb, file, reason);
  }

  /** Collective: returns every rank's values, of which each has as many, in rank order. */
  long[][] allGather(long... own) {
    long[][] all = new long[communicator.size()][own.length];
    communicator.allGather(Slice.of(own), Slice.of(all));
    return all;
  }

  /** Collective: takes one span for each rank in each direction; those received are disjoint. */
  void allToAll(List<Span> out, List<Span> in) {
    communicator.allToAll(
        slices.apply(Span.concat(out, false)),
        lengths(out),
        slices.apply(Span.concat(in, true)),
        lengths(in));
  }

  private static int[] lengths(List<Span> spans) {
    return spans.stream().mapToInt(Span::length).toArray();
  }
}
