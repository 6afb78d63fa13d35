package io.muster.examples.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.muster.Job;
import io.muster.MusterException;
import io.muster.examples.cli.UsageException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Answers {@code GET /search?q=TEXT&limit=N} with one {@link Job#call} over all shards, and {@code
 * GET /health}.
 */
final class SearchServer implements AutoCloseable {
  private static final int THREADS = 8;
  private static final int MAX_QUEUED_REQUESTS = 256;
  private static final int MAX_QUERY_CHARS = 1000;
  private static final int MAX_LIMIT = 1000;
  private static final Duration DEADLINE = Duration.ofSeconds(30);

  private record Reply(int status, String json) {
    static Reply error(int status, String message) {
      return new Reply(status, "{\"error\":" + Json.quote(message) + "}");
    }
  }

  private final Job job;
  private final HttpServer server;
  private final ExecutorService threads;

  /** Starts serving. */
  SearchServer(Job job, InetSocketAddress address) throws IOException {
    this.job = job;
    try {
      server = HttpServer.create(address, MAX_QUEUED_REQUESTS);
    } catch (BindException e) {
      throw new UsageException(
          "cannot listen on %s port %s (%s); choose another --port or --listen"
              .formatted(address.getHostString(), address.getPort(), e.getMessage()));
    }
    // With a full queue the accepting thread answers by itself, and so stops accepting.
    threads =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_QUEUED_REQUESTS),
            new ThreadPoolExecutor.CallerRunsPolicy());
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  /** Returns the address to send requests to. */
  URI uri() {
    InetSocketAddress address = server.getAddress();
    String host = address.getAddress().getHostAddress();
    return URI.create(
        "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort());
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply = answer(exchange.getRequestMethod(), exchange.getRequestURI());
      byte[] body = (reply.json() + "\n").getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.getResponseHeaders().set("Allow", "GET");
      if (exchange.getRequestMethod().equals("HEAD")) {
        exchange.sendResponseHeaders(reply.status(), -1);
      } else {
        exchange.sendResponseHeaders(reply.status(), body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Reply answer(String method, URI uri) {
    if (!"/search".equals(uri.getPath()) && !"/health".equals(uri.getPath())) {
      return Reply.error(404, "there is no " + uri.getPath() + "; try /search?q=TEXT");
    }
    if (!method.equals("GET")) {
      return Reply.error(405, uri.getPath() + " takes only GET");
    }
    if (uri.getPath().equals("/health")) {
      return health();
    }
    Map<String, String> parameters = parameters(uri);
    String query = parameters.getOrDefault("q", "");
    String limit = parameters.getOrDefault("limit", "10");
    if (query.isEmpty() || query.length() > MAX_QUERY_CHARS) {
      return Reply.error(400, "q must be the text to find, 1 to " + MAX_QUERY_CHARS + " long");
    }
    if (!limit.matches("\\d{1,9}") || Integer.parseInt(limit) > MAX_LIMIT) {
      return Reply.error(400, "limit must be a whole number from 0 to " + MAX_LIMIT);
    }
    try {
      return new Reply(200, search(query, Integer.parseInt(limit)));
    } catch (MusterException | IllegalStateException e) {
      return Reply.error(503, "the search failed; try again: " + e.getMessage());
    }
  }

  private Reply health() {
    List<Job.Member> members = job.members();
    String listed =
        members.stream()
            .map(
                member ->
                    "{\"address\":%s,\"ranks\":%s,\"self\":%s,\"reachable\":%s}"
                        .formatted(
                            Json.quote(member.address()),
                            member.ranks(),
                            member.isSelf(),
                            member.isReachable()))
            .collect(joining(","));
    return new Reply(members.isEmpty() ? 503 : 200, "{\"members\":[" + listed + "]}");
  }

  private String search(String query, int limit) {
    List<Shard.Hits> hits = job.call(Shard.search(query, limit), DEADLINE);
    String lines =
        hits.stream()
            .flatMap(shard -> shard.first().stream())
            .sorted(Comparator.comparingLong(Shard.Line::number))
            .limit(limit)
            .map(
                line ->
                    "{\"number\":" + line.number() + ",\"text\":" + Json.quote(line.text()) + "}")
            .collect(joining(","));
    long count = hits.stream().mapToLong(Shard.Hits::count).sum();
    return "{\"query\":%s,\"count\":%s,\"shards\":%s,\"lines\":[%s]}"
        .formatted(Json.quote(query), count, hits.size(), lines);
  }

  private static Map<String, String> parameters(URI uri) {
    Map<String, String> parameters = new HashMap<>();
    for (String pair : Objects.requireNonNullElse(uri.getRawQuery(), "").split("&", -1)) {
      String[] parts = pair.split("=", 2);
      parameters.put(parts[0], parts.length == 2 ? URLDecoder.decode(parts[1], UTF_8) : "");
    }
    return parameters;
  }

  @Override
  public void close() {
    // The searches under way get a second to finish.
    server.stop(1);
    threads.shutdown();
  }
}
