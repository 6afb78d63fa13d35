package io.muster.bootstrap.launcher;

import io.muster.actors.security.Encryption;
import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.hosts.Host;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.program.ClassPaths;
import io.muster.bootstrap.rendezvous.Addresses;
import io.muster.bootstrap.ssh.ClassPathJar;
import io.muster.bootstrap.ssh.RemoteHost;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** The job's hosts, all made ready before any JVM starts, so a bad host leaves nothing running. */
final class ReadyHosts {
  private static final int PREPARED_AT_ONCE = 32;

  private final JobSpec plan;
  private final Cache cache;
  private final List<Path> muster;
  private final Map<String, ReadyHost> byName = new LinkedHashMap<>();
  private final Map<String, RemoteHost> remotes = new ConcurrentHashMap<>();
  private List<ClassPathJar> musterJars = List.of();
  private List<ClassPathJar> jars = List.of();

  private ReadyHosts(JobSpec plan, Cache cache, List<Path> muster) {
    this.plan = plan;
    this.cache = cache;
    this.muster = muster;
  }

  static ReadyHosts prepare(JobSpec plan, Cache cache, List<Path> muster)
      throws InterruptedException {
    ReadyHosts readyHosts = new ReadyHosts(plan, cache, muster);
    Map<String, Host> hosts = new LinkedHashMap<>();
    plan.hosts().forEach(host -> hosts.putIfAbsent(host.name(), host));
    List<Callable<ReadyHost>> work = new ArrayList<>();
    hosts.values().forEach(host -> work.add(() -> readyHosts.prepare(host)));
    readyHosts.route(inParallel(work));
    return readyHosts;
  }

  /** Fails as soon as any part fails. */
  private static List<ReadyHost> inParallel(List<Callable<ReadyHost>> work)
      throws InterruptedException {
    ExecutorService pool = Executors.newFixedThreadPool(Math.min(PREPARED_AT_ONCE, work.size()));
    try {
      CompletionService<ReadyHost> completions = new ExecutorCompletionService<>(pool);
      List<Future<ReadyHost>> futures = work.stream().map(completions::submit).toList();
      for (int i = 0; i < futures.size(); i++) {
        completions.take().get();
      }
      List<ReadyHost> readyHosts = new ArrayList<>();
      for (Future<ReadyHost> future : futures) {
        readyHosts.add(future.get());
      }
      return readyHosts;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof LaunchException known
          ? known
          : LaunchException.failed("cannot prepare the hosts: " + e.getCause());
    } finally {
      pool.shutdownNow();
    }
  }

  /** Muster's jars lead the class path, so that one class archive serves every program. */
  private ReadyHost prepare(Host host) throws IOException, InterruptedException {
    if (isThisHost(host)) {
      String classPath = ClassPaths.join(ClassPaths.concat(muster, plan.program().classPath()));
      return new ReadyHost(host, false, classPath, InetAddress.getLoopbackAddress());
    }
    List<ClassPathJar> all = jars();
    RemoteHost remote =
        RemoteHost.prepare(
            plan.logins().apply(host), plan.remoteJava(), musterJars(), all, plan.settings());
    remotes.put(host.name(), remote);
    return new ReadyHost(host, true, remote.classPath(all), remote.launcherAddress());
  }

  private synchronized List<ClassPathJar> jars() throws IOException, InterruptedException {
    if (jars.isEmpty()) {
      musterJars = ClassPathJar.of(muster, cache);
      Map<String, ClassPathJar> all = new LinkedHashMap<>();
      Stream.concat(
              musterJars.stream(), ClassPathJar.of(plan.program().classPath(), cache).stream())
          .forEach(jar -> all.putIfAbsent(jar.name(), jar));
      jars = List.copyOf(all.values());
    }
    return jars;
  }

  RemoteHost remote(ReadyHost readyHost) {
    return Objects.requireNonNull(remotes.get(readyHost.name()));
  }

  /** Returns the jars that an agent on another host runs from. */
  synchronized List<ClassPathJar> musterJars() {
    return musterJars;
  }

  private static boolean isThisHost(Host host) {
    try {
      return host.user() == null
          && (host.name().equalsIgnoreCase(Addresses.hostName())
              || Arrays.stream(InetAddress.getAllByName(host.name())).allMatch(Addresses::isOwn));
    } catch (UnknownHostException e) {
      // The user's ssh configuration may know the name.
      return false;
    }
  }

  /**
   * Chooses the address at which each host reaches the launcher. A JVM gives its peers the local
   * address of that route. So if the job has other hosts, the launcher's own host must not use
   * loopback either.
   */
  private void route(List<ReadyHost> readyHosts) {
    InetAddress outside =
        readyHosts.stream()
            .map(ReadyHost::launcherAddress)
            .filter(address -> !address.isLoopbackAddress())
            .findFirst()
            .orElse(InetAddress.getLoopbackAddress());
    for (ReadyHost readyHost : readyHosts) {
      InetAddress usual =
          readyHost.launcherAddress().isLoopbackAddress() ? outside : readyHost.launcherAddress();
      byName.put(
          readyHost.name(),
          readyHost.reachingLauncherAt(
              usual.isLoopbackAddress() ? usual : Addresses.choose(plan.settings(), usual)));
    }
  }

  List<ReadyHost> all() {
    return List.copyOf(byName.values());
  }

  /** Returns the one address at which all hosts reach the launcher, or else every address. */
  InetSocketAddress listenAddress() {
    List<InetAddress> used =
        all().stream()
            .filter(ReadyHost::isRemote)
            .map(ReadyHost::launcherAddress)
            .distinct()
            .toList();
    return used.size() == 1 ? new InetSocketAddress(used.get(0), 0) : new InetSocketAddress(0);
  }

  /** Tells whether the lines to other hosts run under TLS. */
  boolean encryptsLines() {
    return Encryption.covers(plan.settings(), false);
  }
}
