package io.muster.bootstrap.launcher;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.hosts.Host;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.program.ClassPaths;
import io.muster.bootstrap.rendezvous.Addresses;
import io.muster.bootstrap.ssh.Parcel;
import io.muster.bootstrap.ssh.RemoteHost;
import io.muster.bootstrap.ssh.Ssh;
import io.muster.runtime.settings.Setting;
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
final class Sites {
  private static final int PREPARED_AT_ONCE = 32;

  private final Plan plan;
  private final Cache cache;
  private final List<Path> muster;
  private final Map<String, Site> byName = new LinkedHashMap<>();
  private final Map<String, RemoteHost> remotes = new ConcurrentHashMap<>();
  private List<Parcel> musterParcels = List.of();
  private List<Parcel> parcels = List.of();

  private Sites(Plan plan, Cache cache, List<Path> muster) {
    this.plan = plan;
    this.cache = cache;
    this.muster = muster;
  }

  static Sites prepare(Plan plan, Cache cache, List<Path> muster) throws InterruptedException {
    Sites sites = new Sites(plan, cache, muster);
    Map<String, Host> hosts = new LinkedHashMap<>();
    plan.hosts().forEach(host -> hosts.putIfAbsent(host.name(), host));
    List<Callable<Site>> work = new ArrayList<>();
    hosts.values().forEach(host -> work.add(() -> sites.prepare(host)));
    sites.route(inParallel(work));
    return sites;
  }

  /** Fails as soon as any part fails. */
  private static List<Site> inParallel(List<Callable<Site>> work) throws InterruptedException {
    ExecutorService pool = Executors.newFixedThreadPool(Math.min(PREPARED_AT_ONCE, work.size()));
    try {
      CompletionService<Site> completions = new ExecutorCompletionService<>(pool);
      List<Future<Site>> futures = work.stream().map(completions::submit).toList();
      for (int i = 0; i < futures.size(); i++) {
        completions.take().get();
      }
      List<Site> sites = new ArrayList<>();
      for (Future<Site> future : futures) {
        sites.add(future.get());
      }
      return sites;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof LaunchException known
          ? known
          : LaunchException.failed("cannot prepare the hosts: " + e.getCause());
    } finally {
      pool.shutdownNow();
    }
  }

  /** Muster's jars lead the class path, so that one class archive serves every program. */
  private Site prepare(Host host) throws IOException, InterruptedException {
    if (isThisHost(host)) {
      String classPath = ClassPaths.join(ClassPaths.concat(muster, plan.program().classPath()));
      return new Site(host, false, classPath, InetAddress.getLoopbackAddress());
    }
    Ssh ssh = new Ssh(plan.ssh(), host, plan.settings().duration(Setting.SILENCE_TIMEOUT));
    RemoteHost remote = RemoteHost.prepare(ssh, plan.remoteJava(), parcels());
    remotes.put(host.name(), remote);
    return new Site(host, true, remote.classPath(parcels()), remote.launcherAddress());
  }

  private synchronized List<Parcel> parcels() throws IOException, InterruptedException {
    if (parcels.isEmpty()) {
      musterParcels = Parcel.of(muster, cache);
      Map<String, Parcel> all = new LinkedHashMap<>();
      Stream.concat(musterParcels.stream(), Parcel.of(plan.program().classPath(), cache).stream())
          .forEach(parcel -> all.putIfAbsent(parcel.name(), parcel));
      parcels = List.copyOf(all.values());
    }
    return parcels;
  }

  RemoteHost remote(Site site) {
    return Objects.requireNonNull(remotes.get(site.name()));
  }

  /** Returns the jars that an agent on another host runs from. */
  synchronized List<Parcel> musterParcels() {
    return musterParcels;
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
   * A JVM gives its peers the address from which its host reaches the launcher, so where there are
   * other hosts, even this one must not use loopback.
   */
  private void route(List<Site> sites) {
    InetAddress outside =
        sites.stream()
            .map(Site::launcherAddress)
            .filter(address -> !address.isLoopbackAddress())
            .findFirst()
            .orElse(InetAddress.getLoopbackAddress());
    for (Site site : sites) {
      InetAddress usual =
          site.launcherAddress().isLoopbackAddress() ? outside : site.launcherAddress();
      byName.put(
          site.name(),
          site.reachingLauncherAt(
              usual.isLoopbackAddress() ? usual : Addresses.choose(plan.settings(), usual)));
    }
  }

  List<Site> all() {
    return List.copyOf(byName.values());
  }

  /** Returns the one address at which all hosts reach the launcher, or else every address. */
  InetSocketAddress listenAddress() {
    List<InetAddress> used =
        all().stream().filter(Site::isRemote).map(Site::launcherAddress).distinct().toList();
    return used.size() == 1 ? new InetSocketAddress(used.get(0), 0) : new InetSocketAddress(0);
  }
}
