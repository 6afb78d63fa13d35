package io.muster.bootstrap.process;

import io.muster.bootstrap.control.Destination;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Merges the output of several writers into one stream, so that prompts show and lines do not mix.
 *
 * <p>A line that stays unfinished for a moment, such as a prompt, is shown, and is then the
 * <em>open</em> line. The other writers' output is held until the open line ends. If that takes too
 * long, the open line is cut short with a line end, and is printed again from its start when it
 * goes on.
 *
 * <p>On a terminal the cut comes soon, since a person is waiting for the held output. In a pipe it
 * comes late, since a program wants whole lines. Nobody answers a prompt in a file, so there the
 * only unfinished lines shown are progress marks, which have a carriage return.
 *
 * <p>Time is counted in ticks, so a reader that is slow cuts no line. No threads or clocks.
 */
final class LineMerger {
  static final long TICK_MILLIS = 50;

  /** A longer line goes in pieces. */
  static final int MAX_LINE_BYTES = 1 << 20;

  static final int MAX_HELD_BYTES = 4 << 20;

  /**
   * How long a line stays unfinished before it is shown, while the other writers are quiet and
   * while they are busy.
   */
  static final int QUIET_TICKS = 2;

  static final int BUSY_TICKS = 10;

  /** How long an open line may hold the others up. */
  static final int PERSON_TICKS = 10;

  static final int PROGRAM_TICKS = 200;

  /** The memory that a held piece takes beyond its text. */
  private static final int PIECE_BYTES = 48;

  private static final byte[] LINE_END = {'\n'};

  private final Destination destination;
  private final Queue<Piece> held = new ArrayDeque<>();

  /** The writers that have an unfinished line that has not been shown, and for how many ticks. */
  private final Map<Source, Integer> unfinished = new LinkedHashMap<>();

  private @Nullable Source open;
  private int openTicks;
  private int heldBytes;
  private boolean busy;

  private record Piece(Consumer<byte[]> sink, byte[] lines) {}

  /** One writer, with its unfinished line. */
  static final class Source {
    private final Consumer<byte[]> sink;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    /** Whether the line has a carriage return, and so is meant to be overwritten. */
    private boolean progress;

    /** Whether the line has been cut short, and has not grown since. */
    private boolean cut;

    Source(Consumer<byte[]> sink) {
      this.sink = sink;
    }

    private void append(byte[] bytes, int from, int to) {
      line.write(bytes, from, to - from);
      progress |= lastIndexOf('\r', bytes, from, to) >= 0;
      cut = false;
    }

    /** Keeps only what a terminal would still show. */
    private void forgetShown() {
      if (line.size() >= MAX_LINE_BYTES) {
        line.reset();
      } else if (progress) {
        byte[] text = line.toByteArray();
        int from = Math.max(0, lastIndexOf('\r', text, 0, text.length));
        line.reset();
        line.write(text, from, text.length - from);
      }
    }
  }

  LineMerger(Destination destination) {
    this.destination = destination;
  }

  void write(Source source, byte[] bytes, int from, int to) {
    if (source.cut && from < to && bytes[from] == '\n') {
      // The cut has given the line its end.
      forget(source);
      from++;
    }
    int rest = Math.max(from, lastIndexOf('\n', bytes, from, to) + 1);
    if (rest > from) {
      writeLines(source, bytes, from, rest);
    }
    if (rest == to) {
      return;
    }
    source.append(bytes, rest, to);
    if (source == open) {
      source.sink.accept(Arrays.copyOfRange(bytes, rest, to));
      source.forgetShown();
    } else if (source.line.size() >= MAX_LINE_BYTES) {
      show(source);
    } else {
      unfinished.putIfAbsent(source, 0);
    }
  }

  private void writeLines(Source source, byte[] bytes, int from, int to) {
    busy = true;
    if (source == open) {
      source.sink.accept(Arrays.copyOfRange(bytes, from, to));
      release();
    } else {
      source.line.write(bytes, from, to - from);
      held.add(new Piece(source.sink, source.line.toByteArray()));
      heldBytes += source.line.size() + PIECE_BYTES;
      if (!isHolding() || heldBytes > MAX_HELD_BYTES) {
        cutOpenLine();
      }
    }
    forget(source);
  }

  private void forget(Source source) {
    source.line.reset();
    source.progress = false;
    source.cut = false;
    unfinished.remove(source);
  }

  /** Ends the writer's last line, if it is unfinished. */
  void end(Source source) {
    if (source == open || source.line.size() > 0) {
      write(source, LINE_END, 0, 1);
    }
  }

  private boolean isHolding() {
    return open != null && !open.progress && openTicks < patienceTicks(open);
  }

  private int patienceTicks(Source source) {
    return destination == Destination.TERMINAL || source.progress ? PERSON_TICKS : PROGRAM_TICKS;
  }

  /** Ends the open line, if there is one, and prints all that is held. */
  void cutOpenLine() {
    if (open != null) {
      open.sink.accept(LINE_END);
      open.cut = true;
    }
    release();
  }

  private void release() {
    open = null;
    heldBytes = 0;
    for (Piece piece; (piece = held.poll()) != null; ) {
      piece.sink().accept(piece.lines());
    }
  }

  private void show(Source source) {
    cutOpenLine();
    unfinished.remove(source);
    open = source;
    openTicks = 0;
    source.sink.accept(source.line.toByteArray());
    source.forgetShown();
  }

  /** Tells whether a tick could change anything. */
  boolean wantsTick() {
    return !unfinished.isEmpty()
        || !held.isEmpty()
        || (open != null && openTicks < patienceTicks(open));
  }

  void tick() {
    openTicks = Math.min(openTicks + 1, PROGRAM_TICKS);
    if (!held.isEmpty() && !isHolding()) {
      cutOpenLine();
    }
    unfinished.replaceAll((source, ticks) -> Math.min(ticks + 1, BUSY_TICKS));
    int dueTicks = busy ? BUSY_TICKS : QUIET_TICKS;
    busy = false;
    if (open == null || openTicks >= patienceTicks(open)) {
      unfinished.entrySet().stream()
          .filter(each -> each.getValue() >= dueTicks)
          .map(Map.Entry::getKey)
          .filter(source -> source.progress || destination != Destination.FILE)
          .findFirst()
          .ifPresent(this::show);
    }
  }

  private static int lastIndexOf(char wanted, byte[] bytes, int from, int to) {
    for (int i = to - 1; i >= from; i--) {
      if (bytes[i] == wanted) {
        return i;
      }
    }
    return -1;
  }
}
