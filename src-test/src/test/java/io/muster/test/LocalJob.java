package io.muster.test;

import io.muster.Job;
import io.muster.Program;
import io.muster.actors.node.Node;
import io.muster.actors.security.Secret;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.NodeSpec;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/** A warm job whose nodes all live in the test's JVM, and talk over real links on loopback. */
public final class LocalJob implements AutoCloseable {
  private final List<Node> nodes = new ArrayList<>();

  /** How the ranks reach each other. With {@code IN_JVM} they all share one node. */
  public enum Link {
    IN_JVM("auto"),
    SHARED_MEMORY("auto"),
    TCP("tcp"),
    PEKKO("pekko");

    private final String setting;

    Link(String setting) {
      this.setting = setting;
    }
  }

  private LocalJob() {}

  public static LocalJob start(Link link, int... ranksByNode) {
    return start(link, Map.of(), null, ranksByNode);
  }

  /** {@code advertisedPort} puts a proxy before each port; it may be null. */
  public static LocalJob start(
      Link link, Map<String, String> set, IntUnaryOperator advertisedPort, int... ranksByNode) {
    return start(link, set, advertisedPort, jvm -> "localhost", ranksByNode);
  }

  /** The nodes call their hosts by these names, and still talk on loopback. */
  public static LocalJob startOn(List<String> hosts, int... ranksByNode) {
    return start(Link.TCP, Map.of(), null, hosts::get, ranksByNode);
  }

  private static LocalJob start(
      Link link,
      Map<String, String> set,
      IntUnaryOperator advertisedPort,
      IntFunction<String> hosts,
      int[] ranksByNode) {
    int[] ranks = link == Link.IN_JVM ? new int[] {Arrays.stream(ranksByNode).sum()} : ranksByNode;
    Settings settings = Settings.defaults().with(Setting.LINK.key(), link.setting);
    for (Map.Entry<String, String> entry : set.entrySet()) {
      settings = settings.with(entry.getKey(), entry.getValue());
    }
    NodeSpec.Peering peering =
        ranks.length == 1
            ? null
            : new NodeSpec.Peering(
                HexFormat.of().formatHex(Secret.nonce(8)),
                Secret.random(),
                InetAddress.getLoopbackAddress(),
                ranks.length,
                advertisedPort);
    ClassLoader loader = LocalJob.class.getClassLoader();
    LocalJob job = new LocalJob();
    for (int jvm = 0; jvm < ranks.length; jvm++) {
      ObjectCodec codec = new ObjectCodec(List.of(), loader, settings.count(Setting.OBJECT_DEPTH));
      job.nodes.add(
          Node.start(
              new NodeSpec(
                  jvm,
                  ranks[jvm],
                  hosts.apply(jvm),
                  settings,
                  codec,
                  loader,
                  Map.of(),
                  peering,
                  null,
                  false)));
    }
    List<Contact> founders = job.nodes.stream().map(Node::contact).toList();
    job.nodes.forEach(node -> node.begin(founders));
    return job;
  }

  public Job job(int jvm) {
    return nodes.get(jvm).job();
  }

  public Node node(int jvm) {
    return nodes.get(jvm);
  }

  /** Runs a program on every rank; it may capture anything. Throws what the first node throws. */
  public void run(Program program) {
    onEveryNode(node -> node.job().run(program));
  }

  @Override
  public void close() {
    onEveryNode(Node::close);
  }

  private void onEveryNode(Consumer<Node> action) {
    List<CompletableFuture<Void>> calls =
        nodes.stream()
            .map(
                node ->
                    CompletableFuture.runAsync(() -> action.accept(node), LocalJob::startThread))
            .toList();
    try {
      CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new)).get();
    } catch (InterruptedException e) {
      throw new AssertionError("the job hangs:\n" + job(0).status(), e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new CompletionException(e.getCause());
    }
  }

  private static void startThread(Runnable body) {
    Thread thread = new Thread(body, "test-caller");
    thread.setDaemon(true);
    thread.start();
  }
}
