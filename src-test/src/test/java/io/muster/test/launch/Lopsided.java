package io.muster.test.launch;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.bootstrap.Muster;

/**
 * A ring in which rank 1 is slow in {@link #dawdle}. With the argument {@code hang} or {@code
 * fail}, it then does that.
 */
public final class Lopsided {
  static final int STEPS = 10;
  static final String SPAN = "</script><img id=forged src=x> \"ü\"\n$1 \\";

  private Lopsided() {}

  public static void main(String[] args) {
    Muster.run(
        rank -> {
          Communicator world = rank.world();
          for (int step = 0; step < STEPS; step++) {
            Rank.Span span = rank.span(SPAN);
            dawdle(rank.id() == 1 ? 150 : 1);
            span.close();
            span.close();
            meet(world);
            passOn(world);
          }
          String end = args.length > 0 ? args[0] : "";
          if (end.equals("fail") && rank.id() == 0) {
            throw new IllegalStateException("planted");
          } else if (end.equals("hang") && rank.id() == 0) {
            hang(world);
          } else if (end.equals("hang")) {
            Thread.sleep(Long.MAX_VALUE);
          }
        });
  }

  private static void dawdle(long millis) throws InterruptedException {
    Thread.sleep(millis);
  }

  private static void meet(Communicator world) {
    world.allReduce(1, Op.SUM);
  }

  private static void passOn(Communicator world) {
    int next = (world.rank() + 1) % world.size();
    Slice into = Slice.of(new byte[1000]);
    world.sendReceive(Slice.of(new byte[1000]), next, into, Communicator.ANY_SOURCE, 0);
  }

  private static void hang(Communicator world) {
    world.receiveAsync(Slice.of(new int[1]), 1, 7).await();
  }
}
