package io.muster.examples.service;

import io.muster.Job;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.UsageException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Muster inside a long-lived service: a {@link Job} stays warm, its ranks keep a text between them,
 * and each HTTP request searches all of it in parallel. Replicas form one elastic job: any of them
 * can be asked, and they may be restarted, killed and added while it serves.
 */
public record Service(Muster.Builder builder, boolean replica, InetSocketAddress address) {
  private static final String SECRET_VARIABLE = "SERVICE_SECRET";

  private static final String USAGE =
      """
      Usage: muster example [options] service [--text FILE] [--listen ADDRESS] [--port N]
             java -cp ... io.muster.examples.service.Service [the same] [--ranks N]
                                              [--self HOST:PORT --seeds LIST]
                                              [--join HOST:PORT --index I [--replicas N]]
        --text FILE       lines in UTF-8, the same on every replica (a table of squares)
        --listen ADDRESS  for HTTP, which has no authentication (127.0.0.1)
        --port N          for HTTP; 0 picks a free one (8080)
        --ranks N         ranks in this JVM (1)
        --self HOST:PORT  where this replica meets the others; set SERVICE_SECRET on all of them
        --seeds LIST      HOST:PORT of the replicas, with commas between; a name may stand for many
        --join HOST:PORT  instead, where replica 0 of a fixed number meets the others
        --index I         which replica this is, from 0
        --replicas N      how many there are (3)
      """;

  public static void main(String[] args) throws IOException, InterruptedException {
    Optional<Service> service =
        Arguments.read(args, USAGE, arguments -> parse(arguments, System.getenv()));
    if (service.isEmpty()) {
      return;
    }
    service.get().serveUntilSignalled();
  }

  private void serveUntilSignalled() throws IOException, InterruptedException {
    Job job = builder.start();
    Optional<SearchServer> server = serve(job);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  server.ifPresent(SearchServer::close);
                  job.close();
                }));
    server.ifPresent(it -> System.out.println("serving " + it.uri() + "/search?q=1234"));
    CountDownLatch out = new CountDownLatch(1);
    job.onChange(
        members -> {
          // A replica that is cut off joins afresh, so only a signal ends it.
          if (members.isEmpty() && !replica) {
            out.countDown();
          }
        });
    out.await();
  }

  static Service parse(Arguments arguments, Map<String, String> environment) {
    Muster.Builder builder = Muster.builder().rejoin();
    int ranks = arguments.integer("--ranks", 0, 1, 1024);
    if (ranks > 0) {
      builder.ranks(ranks);
    }
    Optional<String> self = arguments.text("--self");
    Optional<String> seeds = arguments.text("--seeds");
    Optional<String> coordinator = arguments.text("--join");
    if (self.isPresent() != seeds.isPresent() || (self.isPresent() && coordinator.isPresent())) {
      throw new UsageException("--self and --seeds go together, and without --join");
    } else if (self.isPresent()) {
      builder.cluster(self.get(), List.of(seeds.get().split(",", -1))).secret(secret(environment));
    }
    if (coordinator.isPresent()) {
      int replicas = arguments.integer("--replicas", 3, 1, 1024);
      int index = arguments.integer("--index", -1, 0, replicas - 1);
      if (index < 0) {
        throw new UsageException("--join needs --index, which says which replica this is");
      }
      builder.join(coordinator.get(), index, replicas).secret(secret(environment));
    } else if (arguments.text("--index").isPresent() || arguments.text("--replicas").isPresent()) {
      throw new UsageException("--index and --replicas need --join");
    }

    Optional<Path> text = arguments.text("--text").map(Path::of);
    if (text.isPresent() && !(Files.isRegularFile(text.get()) && Files.isReadable(text.get()))) {
      throw new UsageException("--text " + text.get() + " is not a file that can be read");
    }
    String host = arguments.text("--listen").orElse("127.0.0.1");
    var address = new InetSocketAddress(host, arguments.integer("--port", 8080, 0, 65_535));
    if (address.isUnresolved()) {
      throw new UsageException("--listen cannot be '" + host + "': there is no such address");
    }
    builder.provide(Shard.Text.class, () -> linesOf(text));
    return new Service(builder, self.isPresent() || coordinator.isPresent(), address);
  }

  /** Not an option, because anyone on the host can read a command line. */
  private static String secret(Map<String, String> environment) {
    String secret = environment.getOrDefault(SECRET_VARIABLE, "");
    if (secret.length() < 32) {
      throw new UsageException(
          "set " + SECRET_VARIABLE + " to the same 32 or more characters on every replica");
    }
    return secret;
  }

  /** Of the JVMs that the launcher starts, all with the same port, only rank 0's has a server. */
  Optional<SearchServer> serve(Job job) throws IOException {
    return replica || job.members().get(0).isSelf()
        ? Optional.of(new SearchServer(job, address))
        : Optional.empty();
  }

  @SuppressWarnings("StreamResourceLeak") // The shard closes it.
  private static Stream<String> linesOf(Optional<Path> text) throws IOException {
    return text.isPresent()
        ? Files.lines(text.get())
        : IntStream.rangeClosed(1, 100_000).mapToObj(n -> n + " squared is " + (long) n * n);
  }
}
