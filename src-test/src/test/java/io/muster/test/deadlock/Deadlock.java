package io.muster.test.deadlock;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.DeadlockException;
import io.muster.Exchange;
import io.muster.Op;
import io.muster.SharedFiles;
import io.muster.Slice;
import io.muster.Window;
import java.nio.file.Path;
import java.util.Arrays;

/** Ways for four ranks to wait for ever. */
enum Deadlock {
  RING,
  WRONG_TAG,
  LARGE_SENDS,
  COLLECTIVE_SKIPPED,
  COLLECTIVE_LEFT,
  BARRIER_SHORT,
  CROSSED_LOCKS,
  HALO_SKIPPED,
  EXCHANGE_UNANSWERED,
  FILE_SKIPPED,
  SENDER_RETURNED;

  private void enter(Communicator world) {
    int me = world.rank();
    Slice word = Slice.of(new long[1]);
    switch (this) {
      case RING -> world.receive(word, (me + 1) % 4, 7);
      case WRONG_TAG -> {
        if (me == 0) {
          world.send(word, 2, 41);
          world.receive(word, 2, 43);
        } else if (me == 2) {
          world.receive(word, 0, 42);
        }
      }
      case LARGE_SENDS -> world.send(Slice.of(new byte[8 << 20]), me ^ 2, 5);
      case COLLECTIVE_SKIPPED -> {
        if (me != 3) {
          world.allReduce(1, Op.SUM);
        } else {
          world.receive(word, 0, 9);
        }
      }
      case COLLECTIVE_LEFT -> {
        if (me != 3) {
          world.barrier();
        }
      }
      case BARRIER_SHORT -> {
        Barrier<Void> barrier = world.newBarrier(5);
        barrier.arriveAndAwait(null);
      }
      case HALO_SKIPPED -> {
        Exchange halo =
            world.grid(new int[1], new boolean[1]).halo(Slice.of(new int[3]), new int[] {3}, 1);
        if (me != 3) {
          halo.run();
        }
      }
      case EXCHANGE_UNANSWERED ->
          world.newExchange().send(word, me ^ 1, 3).receive(word, me ^ 1, 4).build().run();
      case FILE_SKIPPED -> {
        if (me != 3) {
          SharedFiles.write(world, Path.of("never"), word);
        }
      }
      case CROSSED_LOCKS -> {
        Window window = world.newWindow();
        if (me % 2 == 0) {
          window.lock(me + 1);
        }
        world.barrier();
        if (me % 2 == 0) {
          window.lock(3 - me);
        }
      }
      case SENDER_RETURNED -> {
        if (me == 0) {
          world.receive(word, 3, 1);
        } else if (me == 1) {
          world.receive(word, 0, 2);
        }
      }
    }
  }

  /** Returns null if this rank is not caught. */
  Caught suffer(Communicator world) {
    try {
      enter(world);
      return null;
    } catch (DeadlockException e) {
      StackTraceElement frame =
          Arrays.stream(e.getStackTrace())
              .filter(each -> each.getMethodName().equals("enter"))
              .findFirst()
              .orElseThrow();
      if (this == SENDER_RETURNED) {
        world.send(Slice.of(new long[1]), 1, 2);
      }
      return new Caught(
          world.rank(), "Deadlock.java:" + frame.getLineNumber() + ")", e.getMessage());
    }
  }

  /** A rank that got the exception, and the line that it came from. */
  record Caught(int rank, String line, String report) {}
}
