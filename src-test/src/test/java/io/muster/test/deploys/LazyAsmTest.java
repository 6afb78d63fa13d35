package io.muster.test.deploys;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Resilient;
import io.muster.Task;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import org.junit.jupiter.api.Test;

class LazyAsmTest {
  private static final String MARK = "the first stored value follows";

  @Test
  void aJobOfOneJvmReadsNoCodeForItsTasksAndMessages() {
    try (Launch jvm =
        Launch.java(TasksFirst.class, "-XX:TieredStopAtLevel=1", "-Xlog:class+load").start()) {
      jvm.assertExit(0);
      String[] halves = jvm.stdout().split(MARK, -1);
      assertThat(halves[0].lines().filter(line -> line.contains(" org.objectweb.asm."))).isEmpty();
      assertThat(halves[1]).contains(" org.objectweb.asm.ClassReader ");
    }
  }

  public static final class TasksFirst {
    private TasksFirst() {}

    public static void main(String[] args) {
      record Local(int id) {}
      Task<Object> task = rank -> new Local(rank.id());
      Muster.builder()
          .ranks(2)
          .run(
              rank -> {
                rank.world().submit(1 - rank.id(), task).await();
                rank.world().broadcastObject(new Object() {}, 0);
              });
      System.out.println(MARK);
      Muster.builder()
          .ranks(2)
          .run(rank -> Resilient.run(rank, 1, 2, world -> task, (world, step, state) -> state));
    }
  }
}
