package io.muster.actors.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.node.Node;
import io.muster.actors.node.NodeSpec;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.Work;
import io.muster.runtime.facade.RankFacade;
import io.muster.runtime.settings.Settings;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class WorkerTest {
  /** The pool counts on a worker that has failed, so the next work runs only if it restarts. */
  @Test
  void aWorkerRestartsWhateverEscapesItsWork() {
    List<Runnable> failures =
        List.of(
            () -> {
              throw new IllegalStateException("escaped");
            },
            () -> {
              throw new OutOfMemoryError("escaped");
            },
            () -> {
              throw new NoClassDefFoundError("escaped");
            });
    ClassLoader loader = getClass().getClassLoader();
    Settings settings = Settings.defaults().with("muster.workers", "1");
    ObjectCodec codec = new ObjectCodec(List.of(), loader, 100);
    try (Node node =
        Node.start(new NodeSpec(0, 1, "localhost", settings, codec, loader, null, null, false))) {
      node.begin(List.of(node.contact()));
      node.job()
          .run(
              rank -> {
                Scope scope = ((RankFacade) rank).participant();
                for (Runnable failure : failures) {
                  CountDownLatch next = new CountDownLatch(1);
                  scope.driver().lock();
                  try {
                    Work.of(scope, failure).submit();
                    Work.of(scope, next::countDown).submit();
                  } finally {
                    scope.driver().unlock();
                  }
                  assertThat(next.await(1, TimeUnit.MINUTES)).isTrue();
                }
                assertThat(rank.world().submit(0, there -> 42).await()).isEqualTo(42);
              });
    }
  }
}
