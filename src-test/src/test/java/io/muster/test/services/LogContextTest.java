package io.muster.test.services;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Job;
import io.muster.Rank;
import io.muster.test.LocalJob;
import io.muster.test.launch.Launch;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.slf4j.helpers.BasicMDCAdapter;
import org.slf4j.helpers.NOP_FallbackServiceProvider;
import org.slf4j.spi.MDCAdapter;

class LogContextTest {
  @Test
  void theCallersContextReachesItsTasksAndDependentsAndNoLaterCall() {
    Launch jvm = Launch.java(Traced.class, "-Dslf4j.provider=" + WithMdc.class.getName()).finish(0);
    assertThat(jvm.stdout().lines())
        .containsExactly("[{request=7} {request=7}]", "{request=7}", "[{} {}]");
  }

  /** A binding that logs nothing, but keeps an MDC. */
  public static final class WithMdc extends NOP_FallbackServiceProvider {
    private final MDCAdapter mdc = new BasicMDCAdapter();

    @Override
    public MDCAdapter getMDCAdapter() {
      return mdc;
    }
  }

  public static final class Traced {
    private static final Semaphore GO_ON = new Semaphore(0);

    private Traced() {}

    public static void main(String[] args) {
      try (LocalJob jobs = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 1)) {
        Job job = jobs.job(0);
        MDC.put("request", "7");
        System.out.println(seenByManyCalls(job));
        CompletableFuture<String> dependent =
            job.callOn(1, Traced::waitToGoOn).thenApply(nothing -> readAndSoil());
        GO_ON.release();
        System.out.println(dependent.join());
        MDC.clear();
        jobs.run(rank -> readAndSoil());
        System.out.println(seenByManyCalls(job));
      }
    }

    private static int waitToGoOn(Rank rank) throws InterruptedException {
      GO_ON.acquire();
      return 0;
    }

    /** Enough calls that each pooled thread is used again. */
    private static Set<String> seenByManyCalls(Job job) {
      Set<String> seen = new TreeSet<>();
      for (int i = 0; i < 20; i++) {
        seen.addAll(job.call(Traced::ownAndSubmitted));
        seen.add(job.callOn(1, Traced::ownAndSubmitted).join());
      }
      return seen;
    }

    private static String ownAndSubmitted(Rank rank) {
      return readAndSoil() + " " + rank.world().submit(0, there -> readAndSoil()).await();
    }

    private static String readAndSoil() {
      String context = Objects.requireNonNullElse(MDC.getCopyOfContextMap(), Map.of()).toString();
      MDC.put("left", "behind");
      return context;
    }
  }
}
