package io.muster.examples.service;

import io.muster.Job;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.UsageException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Muster inside a long-lived service: a {@link Job} stays warm, its ranks keep a text between them,
 * and each HTTP request searches all of it in parallel. Replicas form one job, and any of them can
 * be asked.
 */
public record Service(
    Muster.Builder builder, boolean replica, Optional<Path> text, InetSocketAddress address) {
  private static final String SECRET_VARIABLE = "SERVICE_SECRET";

  private static final String USAGE =
      """
      Usage: muster example [options] service [--text FILE] [--listen ADDRESS] [--port N]
             java -cp ... io.muster.examples.service.Service [the same] [--ranks N]
                                              [--join HOST:PORT --index I [--replicas N]]
        --text FILE       lines in UTF-8, the same on every replica (a table of squares)
        --listen ADDRESS  for HTTP, which has no authentication (127.0.0.1)
        --port N          for HTTP; 0 picks a free one (8080)
        --ranks N         ranks in this JVM (1)
        --join HOST:PORT  where replica 0 meets the others; set SERVICE_SECRET on all of them
        --index I         which replica this is, from 0
        --replicas N      how many there are (3)
      """;

  public static void main(String[] args) throws IOException, InterruptedException {
    Optional<Service> service =
        Arguments.read(args, USAGE, arguments -> parse(arguments, System.getenv()));
    if (service.isEmpty()) {
      return;
    }
    try (Job job = service.get().builder().start()) {
      Optional<SearchServer> server = service.get().serve(job);
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    server.ifPresent(SearchServer::close);
                    job.close();
                  }));
      server.ifPresent(it -> System.out.println("serving " + it.uri() + "/search?q=1234"));
      // Only a signal ends the service.
      new CountDownLatch(1).await();
    }
  }

  static Service parse(Arguments arguments, Map<String, String> environment) {
    Muster.Builder builder = Muster.builder();
    int ranks = arguments.integer("--ranks", 0, 1, 1024);
    if (ranks > 0) {
      builder.ranks(ranks);
    }
    Optional<String> coordinator = arguments.text("--join");
    if (coordinator.isPresent()) {
      int replicas = arguments.integer("--replicas", 3, 1, 1024);
      int index = arguments.integer("--index", -1, 0, replicas - 1);
      if (index < 0) {
        throw new UsageException("--join needs --index, which says which replica this is");
      }
      // Not an option, because anyone on the host can read a command line.
      String secret = environment.getOrDefault(SECRET_VARIABLE, "");
      if (secret.length() < 32) {
        throw new UsageException(
            "set " + SECRET_VARIABLE + " to the same 32 or more characters on every replica");
      }
      builder.join(coordinator.get(), index, replicas).secret(secret);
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
    return new Service(builder, coordinator.isPresent(), text, address);
  }

  /**
   * Loads the shards, together with the job's other JVMs, and starts this JVM's server. Of the JVMs
   * that the launcher starts, all with the same port, only rank 0's has one.
   */
  Optional<SearchServer> serve(Job job) throws IOException {
    AtomicInteger shards = new AtomicInteger();
    AtomicBoolean serves = new AtomicBoolean(replica);
    job.run(
        rank -> {
          try (Stream<String> lines = text.isPresent() ? Files.lines(text.get()) : squares()) {
            Shard.load(rank, lines);
          }
          shards.set(rank.world().size());
          if (rank.world().rank() == 0) {
            serves.set(true);
          }
        });
    return serves.get()
        ? Optional.of(new SearchServer(job, shards.get(), address))
        : Optional.empty();
  }

  private static Stream<String> squares() {
    return IntStream.rangeClosed(1, 100_000).mapToObj(n -> n + " squared is " + (long) n * n);
  }
}
