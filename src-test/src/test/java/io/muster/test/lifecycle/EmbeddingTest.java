package io.muster.test.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Commands;
import io.muster.test.launch.Launch;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.ObjectName;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.SupervisorStrategy;
import org.apache.pekko.actor.SupervisorStrategyConfigurator;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.MemberStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Muster as a guest in somebody else's JVM. */
class EmbeddingTest {
  @Test
  void aHostWithItsOwnClusterRunsTwoJobsUntouchedAndExitsByItself(@TempDir Path resources)
      throws IOException {
    Files.writeString(
        resources.resolve("application.conf"),
        """
        pekko {
          loglevel = OFF
          stdout-loglevel = OFF
          use-slf4j = off
          actor.provider = cluster
          actor.guardian-supervisor-strategy = "%s"
          remote.artery.canonical { hostname = "127.0.0.1", port = 0 }
          cluster.roles = [shop]
        }
        muster-user.mailbox-requirement = no.such.Mailbox
        """
            .formatted(HostsOwnStrategy.class.getName()));

    Launch host =
        Launch.java(
                Host.class,
                "-XX:TieredStopAtLevel=1",
                "-Xbootclasspath/a:" + resources,
                "-Dpekko.daemonic=off")
            .finish(0);

    assertThat(host.stdout()).isEqualToIgnoringNewLines("[9, 16, 9]");
    assertThat(host.stderr()).isEmpty();
  }

  @Test
  void aClassLoaderThatLoadedMusterIsCollectedAfterClose() {
    Launch container =
        Launch.java(Container.class, "-XX:TieredStopAtLevel=1", "-XX:SoftRefLRUPolicyMSPerMB=0")
            .finish(0);

    assertThat(container.stdout().lines()).containsExactly("[9, 16, 9]", "collected: true");
    assertThat(container.stderr()).isEmpty();
  }

  /** Counts the actor systems that have read the host's configuration. */
  public static final class HostsOwnStrategy implements SupervisorStrategyConfigurator {
    static final AtomicInteger USES = new AtomicInteger();

    @Override
    public SupervisorStrategy create() {
      USES.incrementAndGet();
      return SupervisorStrategy.defaultStrategy();
    }
  }

  public static final class Host {
    private Host() {}

    public static void main(String[] args) throws Exception {
      // The very name that Muster gives its own systems.
      ActorSystem own = ActorSystem.create("muster");
      try {
        Cluster cluster = Cluster.get(own);
        CountDownLatch up = new CountDownLatch(1);
        cluster.registerOnMemberUp(up::countDown);
        cluster.join(cluster.selfAddress());
        up.await();
        List<Object> before = globalState();
        Runnable check =
            () -> {
              assertThat(globalState()).isEqualTo(before);
              assertThat(HostsOwnStrategy.USES).hasValue(1);
              assertThat(cluster.state().getMembers()).hasSize(1);
              assertThat(cluster.selfMember().status()).isEqualTo(MemberStatus.up());
              assertThat(cluster.getSelfRoles()).contains("shop");
            };
        System.out.println(new TwoJobs(check).call());
        check.run();
      } finally {
        own.terminate();
      }
    }

    /** Returns Pekko's management beans, and the other things a JVM has once. */
    private static List<Object> globalState() {
      try {

        return Arrays.asList(
            ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName("pekko:*"), null),
            Thread.getDefaultUncaughtExceptionHandler(),
            System.out,
            System.err);
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** Deploys Muster in a class loader of its own, on a thread that lives on afterwards. */
  public static final class Container {
    private Container() {}

    public static void main(String[] args) throws Exception {
      WeakReference<ClassLoader> loader = deploy();
      boolean collected =
          Commands.eventually(
              () -> {
                System.gc();
                return loader.refersTo(null);
              });
      System.out.println("collected: " + collected);
    }

    private static WeakReference<ClassLoader> deploy() throws Exception {
      List<URL> jars = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        jars.add(Path.of(entry).toUri().toURL());
      }
      Thread thread = Thread.currentThread();
      ClassLoader original = thread.getContextClassLoader();
      try (URLClassLoader loader =
          new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
        thread.setContextClassLoader(loader);
        Runnable nothing = () -> {};
        Object tenant =
            loader
                .loadClass(TwoJobs.class.getName())
                .getConstructor(Runnable.class)
                .newInstance(nothing);
        System.out.println(((Callable<?>) tenant).call());
        return new WeakReference<>(loader);
      } finally {
        thread.setContextClassLoader(original);
      }
    }
  }
}
