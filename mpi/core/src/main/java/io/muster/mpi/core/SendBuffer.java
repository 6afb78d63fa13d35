package io.muster.mpi.core;

import io.muster.Event;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Supplier;

/**
 * The room that a program has attached for buffered sends. The copies lie on the heap; the attached
 * size only bounds the bytes of those that have not left yet. Thread-safe.
 */
public final class SendBuffer {
  private record Copy(Event<?> sent, long bytes) {}

  private final ArrayDeque<Copy> copies = new ArrayDeque<>();
  private long capacity;
  private long used;

  SendBuffer() {}

  public synchronized void attach(long bytes) {
    capacity = bytes;
  }

  /** Waits until every copy has left. */
  public void detach() {
    List<Copy> waiting;
    synchronized (this) {
      waiting = List.copyOf(copies);
      copies.clear();
      capacity = 0;
      used = 0;
    }
    waiting.forEach(copy -> copy.sent().await());
  }

  /** Starts a send of so many bytes if there is room for them. */
  synchronized void send(long bytes, Supplier<Event<?>> start) {
    while (!copies.isEmpty() && release(copies.peek())) {
      copies.remove();
    }
    if (used + bytes > capacity) {
      copies.removeIf(this::release);
    }
    if (used + bytes > capacity) {
      throw ErrorClass.BUFFER.error(
          "a buffered send needs %d bytes, but %d are attached and %d of them in use",
          bytes, capacity, used);
    }
    copies.add(new Copy(start.get(), bytes));
    used += bytes;
  }

  private boolean release(Copy copy) {
    boolean done = copy.sent().isDone();
    used -= done ? copy.bytes() : 0;
    return done;
  }
}
