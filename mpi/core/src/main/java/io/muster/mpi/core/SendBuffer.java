package io.muster.mpi.core;

import io.muster.Event;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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

  /**
   * Starts a send of {@code bytes} bytes. It first waits until enough earlier copies have been sent
   * to make room.
   */
  void send(long bytes, Supplier<Event<?>> start) {
    for (Event<?> oldest; (oldest = trySend(bytes, start)) != null; ) {
      oldest.await();
    }
  }

  /** Returns null if the send has started, and otherwise the copy to wait for. */
  private synchronized @Nullable Event<?> trySend(long bytes, Supplier<Event<?>> start) {
    if (bytes > capacity) {
      throw ErrorClass.BUFFER.error(
          "a buffered send needs %s bytes, but %s are attached", bytes, capacity);
    }
    while (!copies.isEmpty() && release(copies.peek())) {
      copies.remove();
    }
    if (used + bytes > capacity) {
      copies.removeIf(this::release);
    }
    if (used + bytes > capacity) {
      return copies.element().sent();
    }
    copies.add(new Copy(start.get(), bytes));
    used += bytes;
    return null;
  }

  private boolean release(Copy copy) {
    boolean done = copy.sent().isDone();
    used -= done ? copy.bytes() : 0;
    return done;
  }
}
