package io.muster.test.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Op;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import org.junit.jupiter.api.Test;

class LazyKryoTest {
  private static final String MARK = "the first object follows";

  @Test
  void kryoIsLoadedOnlyForTheFirstObject() {
    try (Launch jvm =
        Launch.java(SlicesFirst.class, "-XX:TieredStopAtLevel=1", "-Xlog:class+load").start()) {
      jvm.assertExit(0);
      String[] halves = jvm.stdout().split(MARK, -1);
      assertThat(halves[0].lines().filter(line -> line.contains("com.esotericsoftware.")))
          .isEmpty();
      assertThat(halves[1]).contains("com.esotericsoftware.kryo.Kryo ");
    }
  }

  public static final class SlicesFirst {
    private SlicesFirst() {}

    public static void main(String[] args) {
      Muster.builder()
          .ranks(2)
          .run(
              rank -> {
                rank.world().broadcast(Slice.of(new long[9]), 0);
                rank.world().allReduce(1L, Op.SUM);
                rank.world().split(0, rank.id()).close();
              });
      System.out.println(MARK);
      Muster.builder().ranks(2).run(rank -> rank.world().broadcastObject("a", 0));
    }
  }
}
