package io.muster.test.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.FromJvm;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Callers who do not know the secret, at every port of the test's own job. */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class UnauthenticatedPeersTest {
  @Test
  void everyPortDropsStrangersAndTheResultIsUnchanged() throws IOException {
    String coordinator = "127.0.0.1:" + Sockets.freePort();
    try (Launch job = Launch.run(Programs.Waiter.class, "-n", "2", "--link", "tcp").start();
        Launch first = Launch.java(Programs.Replica.class).args(coordinator, "0", "2").start()) {
      job.awaitLine("ready");
      List<InetSocketAddress> ports = new ArrayList<>();
      // The agent's and the status port; a JVM's link port; the rendezvous.
      ports.addAll(awaitPorts(job, job.pid(), 2));
      ports.addAll(awaitPorts(job, job.jvmPid(0), 1));
      ports.addAll(awaitPorts(first, first.pid(), 1));
      assertThat(ports).allMatch(port -> port.getAddress().isLoopbackAddress());

      List<Socket> handshakes = new ArrayList<>();
      for (InetSocketAddress port : ports) {
        handshakes.addAll(intrude(port));
      }
      try (Launch second =
          Launch.java(Programs.Replica.class).args(coordinator, "1", "2").start()) {
        second.type("count");
        second.awaitLine("ranks \\[0, 1]");
        // A JVM that is its own agent adds one port for links, probes and joins, and its cluster
        // port.
        for (InetSocketAddress port : awaitPorts(first, first.pid(), 3)) {
          assertThat(port.getAddress().isLoopbackAddress()).isTrue();
          handshakes.addAll(intrude(port));
        }
        second.type("count");
        second.awaitLine("ranks \\[0, 1]");
      }
      for (Socket stranger : handshakes) {
        awaitDropped(stranger);
      }

      assertKeepsItsSecret(job);
      job.endInput();
      job.assertExit(0);
      assertThat(job.stdout().lines()).containsExactly("ready", "sum 1", "sum 1");
      assertThat(job.stderr()).isEmpty();
    }
  }

  private static List<InetSocketAddress> awaitPorts(Launch launch, long pid, int count) {
    launch.await("opened too few ports", () -> Sockets.listening(pid).size() >= count);
    return Sockets.listening(pid);
  }

  /** Returns a caller who sends noise, one who declares a huge frame, and one who says nothing. */
  private static List<Socket> intrude(InetSocketAddress port) throws IOException {
    byte[] noise = new byte[4096];
    new Random(1).nextBytes(noise);
    byte[] huge = new byte[4096];
    Arrays.fill(huge, (byte) 0x7f);

    if (Sockets.greets(port)) {

      assertThatThrownBy(() -> Handshake.dial(port, Secret.random(), FromJvm.PURPOSE))
          .isInstanceOf(Handshake.RefusedException.class);
    }
    List<Socket> sockets = new ArrayList<>();
    for (byte[] bytes : List.of(noise, huge, new byte[0])) {
      Socket socket = new Socket(port.getAddress(), port.getPort());
      socket.getOutputStream().write(bytes);
      sockets.add(socket);
    }
    return sockets;
  }

  private static void awaitDropped(Socket stranger) throws IOException {
    try (stranger) {
      stranger.setSoTimeout((int) Launch.DEADLINE.toMillis());
      long told = stranger.getInputStream().transferTo(OutputStream.nullOutputStream());
      assertThat(told).as("a challenge and a blank proof, or a TLS alert").isLessThanOrEqualTo(64);
    } catch (SocketException expected) {
      // Reset, since the port did not read what was sent.
    }
  }

  private static void assertKeepsItsSecret(Launch job) throws IOException {
    for (String view : List.of("cmdline", "environ")) {
      Path ofJvm = Path.of("/proc", String.valueOf(job.jvmPid(0)), view);
      Path ofLauncher = Path.of("/proc", String.valueOf(job.pid()), view);
      assertThat(words(ofJvm).filter(word -> word.matches("(?s).*[0-9a-f]{64}.*")))
          .isSubsetOf(words(ofLauncher).toList());
    }
    try (Stream<Path> files = Files.walk(Launch.CACHE.resolve("jobs"))) {
      Path listing =
          files.filter(f -> f.endsWith(String.valueOf(job.pid()))).findAny().orElseThrow();
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(listing)))
          .isEqualTo("rw-------");
    }
  }

  private static Stream<String> words(Path file) throws IOException {
    return Stream.of(Files.readString(file, ISO_8859_1).split("\0"));
  }
}
