package io.muster.examples.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Job;
import io.muster.examples.cli.Arguments;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ServiceTest {
  private static final String FIRST_TWO_CATS =
      """
      {"query":"cat","count":4,"shards":3,"lines":[\
      {"number":1,"text":"cat"},{"number":3,"text":"bobcat"}]}
      """;

  private final HttpClient client =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

  @TempDir private Path folder;
  private Path text;

  @BeforeEach
  void writeText() throws IOException {
    text = folder.resolve("text");
    Files.write(text, List.of("cat", "dog", "bobcat", "catfish", "scatter", "\"é\\\t</script>"));
  }

  private static Service parse(Map<String, String> environment, String... args) {
    return Arguments.parse(List.of(args), arguments -> Service.parse(arguments, environment));
  }

  private CompletableFuture<HttpResponse<String>> get(URI server, String target) {
    return client.sendAsync(
        HttpRequest.newBuilder(server.resolve(target)).timeout(Duration.ofMinutes(1)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  @Test
  void oneJvmAnswersConcurrentSearchesAndKeepsTextAsText() throws IOException {
    Service service = parse(Map.of(), "--ranks=3", "--port=0", "--text=" + text);
    try (Job job = service.builder().start();
        SearchServer server = service.serve(job).orElseThrow()) {
      URI uri = server.uri();
      assertThat(uri).hasHost("127.0.0.1");
      assertThat(IntStream.range(0, 24).mapToObj(i -> get(uri, "/search?q=cat&limit=2")).toList())
          .allSatisfy(reply -> assertThat(reply.join().body()).isEqualTo(FIRST_TWO_CATS));

      assertThat(get(uri, "/search?q=" + URLEncoder.encode("\"é", UTF_8)).join().body())
          .isEqualTo(
              """
              {"query":"\\"\\u00e9","count":1,"shards":3,"lines":[\
              {"number":6,"text":"\\"\\u00e9\\\\\\u0009\\u003c/script\\u003e"}]}
              """);

      assertThat(get(uri, "/search").join().statusCode()).isEqualTo(400);
      assertThat(get(uri, "/search?q=a&limit=-1").join().statusCode()).isEqualTo(400);
      HttpResponse<String> unknown = get(uri, "/%22").join();
      assertThat(unknown.statusCode()).isEqualTo(404);
      assertThat(unknown.body()).startsWith("{\"error\":\"there is no /\\\";");
    }
  }

  @Test
  @Timeout(value = 150, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void theShardsFollowTheReplicasAsOneIsKilledAndReturns() throws Exception {
    List<String> addresses = new ArrayList<>();
    while (addresses.size() < 3) {
      InetAddress loopback = InetAddress.getLoopbackAddress();
      try (ServerSocket second = new ServerSocket(0, 1, loopback);
          ServerSocket first = new ServerSocket(second.getLocalPort() - 1000, 1, loopback)) {
        addresses.add("127.0.0.1:" + first.getLocalPort());
      } catch (BindException expected) {
        // A replica needs both ports.
      }
    }
    String secret = UUID.randomUUID().toString();
    List<Process> replicas = new ArrayList<>();
    try {
      for (int index = 0; index < 3; index++) {
        replicas.add(startReplica(addresses, index, secret));
      }
      List<URI> uris = new ArrayList<>();
      for (int index = 0; index < 3; index++) {
        uris.add(awaitServing(replicas.get(index), index));
      }
      assertThat(uris.stream().map(uri -> get(uri, "/search?q=cat&limit=2")).toList())
          .allSatisfy(reply -> assertThat(reply.join().body()).isEqualTo(FIRST_TWO_CATS));

      replicas.get(0).destroyForcibly().waitFor();
      // A call that starts before the death is known still includes the dead rank, and fails.
      HttpResponse<String> reply = get(uris.get(1), "/search?q=cat&limit=0").join();
      if (reply.statusCode() == 503) {
        reply = get(uris.get(1), "/search?q=cat&limit=0").join();
      }
      assertThat(reply.body())
          .isEqualTo("{\"query\":\"cat\",\"count\":4,\"shards\":2,\"lines\":[]}\n");
      assertThat(get(uris.get(1), "/health").join().body())
          .contains(addresses.get(1), addresses.get(2))
          .doesNotContain(addresses.get(0));

      replicas.set(0, startReplica(addresses, 0, secret));
      URI returned = awaitServing(replicas.get(0), 0);
      assertThat(get(returned, "/search?q=cat&limit=2").join().body()).isEqualTo(FIRST_TWO_CATS);
      assertThat(get(uris.get(1), "/health").join().body()).contains(addresses);

      // A signal that can be handled ends a replica by way of Job.close.
      replicas.forEach(Process::destroy);
      for (Process replica : replicas) {
        replica.waitFor();
      }
    } finally {
      replicas.forEach(Process::destroyForcibly);
    }
  }

  private URI awaitServing(Process replica, int index) throws IOException {
    String line = replica.inputReader(UTF_8).readLine();
    assertThat(line).as(Files.readString(errors(index))).startsWith("serving ");
    return URI.create(line.substring("serving ".length()));
  }

  private Process startReplica(List<String> addresses, int index, String secret)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Service.class.getName(),
            "--self=" + addresses.get(index),
            "--seeds=" + String.join(",", addresses),
            "--port=0",
            "--text=" + text);
    builder.environment().put("SERVICE_SECRET", secret);
    return builder.redirectError(errors(index).toFile()).start();
  }

  private Path errors(int index) {
    return folder.resolve("errors-" + index);
  }

  @Test
  void aReplicaNeedsAnIndexAndASecretFromTheEnvironment() {
    assertThatThrownBy(() -> parse(Map.of(), "--join=127.0.0.1:1"))
        .hasMessageContaining("needs --index");
    assertThatThrownBy(
            () -> parse(Map.of("SERVICE_SECRET", "short"), "--join=127.0.0.1:1", "--index=0"))
        .hasMessageContaining("set SERVICE_SECRET")
        .hasMessageNotContaining("short");
  }
}
