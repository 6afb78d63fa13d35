package io.muster.bootstrap;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Program;
import io.muster.actors.node.Node;
import io.muster.actors.node.RejoiningJob;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.launched.LaunchedJvm;
import io.muster.bootstrap.rendezvous.Addresses;
import io.muster.bootstrap.rendezvous.HostPort;
import io.muster.bootstrap.rendezvous.NodeOptions;
import io.muster.bootstrap.rendezvous.NodeOptionsSource;
import io.muster.bootstrap.rendezvous.RendezvousClient;
import io.muster.bootstrap.rendezvous.SeedClient;
import io.muster.bootstrap.scheduler.BatchJob;
import io.muster.bootstrap.scheduler.ScheduledProcess;
import io.muster.bootstrap.scheduler.Schedulers;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.codec.Registration;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes this JVM part of a job. The job is the first of these that applies: the one named by {@link
 * Builder#join} or {@link Builder#cluster}; the one that {@code muster run} started this JVM for;
 * the one that a scheduler's environment variables describe; a job of this JVM alone, which opens
 * no port.
 */
public final class Muster {
  private Muster() {}

  /**
   * Collective: runs a program with the default settings. It is {@link Builder#run} on a new
   * builder, and throws what that throws.
   *
   * @throws JobFailedException if the job could not form, or failed
   */
  public static void run(Program program) {
    builder().run(program);
  }

  /** Local: returns a builder with the default settings. Throws nothing. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * This JVM's part in a job. Not thread-safe. Every method but {@link #run} and {@link #start}
   * returns this builder. No argument may be null.
   */
  public static final class Builder extends NodeOptionsSource {
    private static final int MAX_COUNT = 1_000_000;

    private final Map<String, String> settings = new LinkedHashMap<>();
    private final List<Registration> registrations = new ArrayList<>();
    private final List<Consumer<Kryo>> kryoSetups = new ArrayList<>();
    private final Map<Class<?>, Object> provided = new HashMap<>();
    private int ranks = 1;
    private @Nullable Rendezvous rendezvous;
    private @Nullable Seeds seeds;
    private int minJvms = 1;
    private boolean rejoin;
    private @Nullable Secret secret;
    private @Nullable ClassLoader classLoader;

    private record Rendezvous(HostPort coordinator, int index, int jvms) {}

    private record Seeds(HostPort self, List<HostPort> all) {}

    /**
     * Joins the job with the choices that the builder had when this was made. A rejoin uses it
     * again, however the builder has changed since.
     */
    private interface Entrance {
      Node join(int minJvms);
    }

    private Builder() {}

    /**
     * Local: sets how many ranks this JVM holds, 1 by default. Under {@code muster run} the command
     * line decides instead.
     *
     * @throws IllegalArgumentException unless the number is 1 to 1,000,000
     */
    public Builder ranks(int inThisJvm) {
      ranks = checkCount(inThisJvm, "ranks in a JVM");
      return this;
    }

    /**
     * Local: makes this JVM one of several that meet without a launcher, in any order, within
     * {@code muster.join-timeout}. Ranks are numbered in the order of the indexes. A job from
     * {@link #start} takes a restarted JVM back. Needs {@link #secret}.
     *
     * @param coordinator {@code host:port}, the same for all; the JVM with index 0 listens there
     * @param index this JVM's number, from 0
     * @param jvms how many JVMs the job has
     * @throws IllegalArgumentException if {@code coordinator} is malformed, {@code jvms} is not 1
     *     to 1,000,000, or {@code index} is not 0 to {@code jvms - 1}
     */
    public Builder join(String coordinator, int index, int jvms) {
      if (checkCount(jvms, "JVMs in a job") <= index || index < 0) {
        throw new IllegalArgumentException(
            "the indexes of %s JVMs run from 0 to %s, not to %s".formatted(jvms, jvms - 1, index));
      }
      rendezvous = new Rendezvous(HostPort.parse(coordinator), index, jvms);
      seeds = null;
      return this;
    }

    /**
     * Local: makes this JVM a replica in an elastic job, in place of {@link #join}. It joins the
     * live job through any member, or founds one if it is a seed and certain that there is none.
     * JVMs may start in any order, leave, die and return; each takes the lowest free rank ids, and
     * has a part in the calls that begin after it has joined. Needs {@link #secret}.
     *
     * @param self {@code host:port}, where this JVM listens; it also opens that port plus 1,000, or
     *     {@code muster.cluster-port}
     * @param seeds {@code host:port} each, the same in every JVM; a name may resolve to many
     *     addresses
     * @throws IllegalArgumentException if an address is malformed, or there is no seed
     */
    public Builder cluster(String self, List<String> seeds) {
      if (seeds.isEmpty()) {
        throw new IllegalArgumentException(
            "a cluster needs a seed; list every replica's address, or a name for all of them");
      }
      this.seeds = new Seeds(HostPort.parse(self), seeds.stream().map(HostPort::parse).toList());
      rendezvous = null;
      return this;
    }

    /**
     * Local: sets how many JVMs must have met, this one included, before {@link #start} returns in
     * a job from {@link #cluster}; 1 by default. The job may shrink below that later.
     *
     * @throws IllegalArgumentException unless the number is 1 to 1,000,000
     */
    public Builder minJvms(int jvms) {
      minJvms = checkCount(jvms, "JVMs in a job");
      return this;
    }

    /**
     * Local: makes the job from {@link #start} join afresh whenever this JVM has been cut off or
     * declared dead, and keep trying until it is in or is closed. The same {@link Job}, with its
     * listeners and the totals of its counters, is then usable again. Its ranks are new: they may
     * have other ids, and have lost every {@link io.muster.Rank#local} value but those from {@link
     * #provide}. Until then {@link Job#isRunning} is false, and runs and calls throw {@link
     * IllegalStateException}. It has no effect on {@link #run}, or under {@code muster run}.
     */
    public Builder rejoin() {
      rejoin = true;
      return this;
    }

    /**
     * Local: sets what a JVM must know to be let into the job. Make it random, and the same in
     * every JVM. Whoever knows it can run code in the job.
     *
     * @throws IllegalArgumentException if it has fewer than 32 characters
     */
    public Builder secret(String secret) {
      this.secret = Secret.of(secret);
      return this;
    }

    /**
     * Local: sets {@code muster.address}, where this JVM listens for its peers. By default it is
     * the address from which this JVM reaches the coordinator. It is looked up only when this JVM
     * joins.
     *
     * @param address an address or name of this host, an interface such as {@code eth1}, or a
     *     network such as {@code 10.1.0.0/16}
     */
    public Builder bind(String address) {
      return set(Setting.ADDRESS.key(), address);
    }

    /**
     * Local: changes a setting, such as {@code muster.link}. This overrides a system property of
     * the same name, and {@code muster run --set} overrides this.
     *
     * @throws IllegalArgumentException for an unknown key, or a value that it does not take
     */
    public Builder set(String key, String value) {
      Settings.defaults().with(key, value);
      settings.put(key, value);
      return this;
    }

    /**
     * Local: lets instances of these classes travel when {@code muster.objects} is {@code
     * registered}; by default they need no registration. With that setting, a JVM that has not
     * registered a class refuses the values that hold it.
     */
    public Builder register(Class<?>... types) {
      for (Class<?> type : types) {
        registrations.add(new Registration(Objects.requireNonNull(type, "type"), null));
      }
      return this;
    }

    /**
     * Local: lets instances of a class travel by a serializer of your own, which several threads
     * may call at once. For an interface or an abstract class it covers the implementations, and is
     * told which one to read. A JVM that has another serializer for the class, or none, refuses the
     * values that hold it.
     */
    public <T> Builder register(Class<T> type, Serializer<T> serializer) {
      registrations.add(
          new Registration(
              Objects.requireNonNull(type, "type"),
              Objects.requireNonNull(serializer, "serializer")));
      return this;
    }

    /**
     * Local: adds a set-up that runs on every Kryo instance, after Muster's own and those added
     * before. It may register classes and serializers, and must do the same each time. A JVM whose
     * set-ups give a class another serializer refuses the values that hold that class. It runs on
     * any thread, at any time, and must leave references on.
     */
    public Builder kryo(Consumer<Kryo> setup) {
      kryoSetups.add(Objects.requireNonNull(setup, "setup"));
      return this;
    }

    /**
     * Local: sets where the classes of received objects and tasks are found. By default it is the
     * context class loader of the thread that starts the job.
     */
    public Builder classLoader(ClassLoader loader) {
      classLoader = Objects.requireNonNull(loader, "loader");
      return this;
    }

    /**
     * Local: hands this JVM's ranks a value, such as a bean of the service, which their programs
     * and tasks get from {@link io.muster.Rank#local(Class)}. The ranks share it, so it must be
     * thread-safe. It is never copied or closed. A later value for the key replaces this one.
     */
    public <T> Builder provide(Class<T> key, T value) {
      provided.put(Objects.requireNonNull(key, "key"), Objects.requireNonNull(value, "value"));
      return this;
    }

    /**
     * Collective: joins the job, runs a program on this JVM's ranks, and leaves. Every JVM of the
     * job calls it, and it returns once every rank has returned. A JVM that was started for a
     * spawned rank leaves sooner, once that rank has returned and all its communicators are closed.
     *
     * @throws JobFailedException if the job could not form, a rank threw, or a rank died and no
     *     survivor handled its death
     * @throws io.muster.WaitInterruptedException if interrupted
     * @throws IllegalStateException if {@link #join} or {@link #cluster} has no secret, a
     *     scheduler's variables are incomplete, or {@code muster run} started this JVM and it has
     *     been in that job already
     * @throws IllegalArgumentException if a {@code muster.*} system property is unknown or has a
     *     value that it does not take
     */
    public void run(Program program) {
      Objects.requireNonNull(program, "program");
      LaunchedJvm launched = launched();
      if (launched != null) {
        launched.run(nodeOptions(launched.overrides()), program);
        return;
      }
      try (Node node = owningProcess(withoutLauncher(nodeOptions(Map.of()), false).join(minJvms))) {
        if (seeds == null) {
          node.runOnce(program);
        } else {
          node.job().run(program);
        }
      }
    }

    /**
     * Collective: joins the job, waits for every JVM or for {@link #minJvms}, and stays in it until
     * {@link Job#close}. Outside {@code muster run} and a scheduler, the job never catches a signal
     * or exits the JVM.
     *
     * @throws JobFailedException if the job could not form, or refused this JVM
     * @throws io.muster.WaitInterruptedException if interrupted
     * @throws IllegalStateException if {@link #join} or {@link #cluster} has no secret, a
     *     scheduler's variables are incomplete, or {@code muster run} started this JVM and it has
     *     been in that job already
     * @throws IllegalArgumentException if a {@code muster.*} system property is unknown or has a
     *     value that it does not take, or if {@link #cluster} is given the {@code pekko} link or a
     *     bad port
     */
    public Job start() {
      LaunchedJvm launched = launched();
      if (launched != null) {
        return launched.start(nodeOptions(launched.overrides()));
      }
      NodeOptions nodeOptions = nodeOptions(Map.of());
      Entrance way = withoutLauncher(nodeOptions, true);
      Entrance entrance =
          BatchJob.includes(System.getenv()) ? jvms -> owningProcess(way.join(jvms)) : way;
      Node node = entrance.join(minJvms);
      return rejoin
          ? RejoiningJob.of(node, () -> entrance.join(1), nodeOptions.classLoader())
          : node.job();
    }

    private static Node owningProcess(Node node) {
      try {
        node.ownProcess();
        return node;
      } catch (RuntimeException e) {
        node.close();
        throw new JobFailedException("this JVM could not start: " + e, e);
      }
    }

    private @Nullable LaunchedJvm launched() {
      return rendezvous == null && seeds == null ? LaunchedJvm.current() : null;
    }

    private Secret requireSecret(String call) {
      if (secret == null) {
        throw new IllegalStateException(
            call
                + " needs a secret: call secret with the same 32 or more random characters in every JVM");
      }
      return secret;
    }

    /** {@code stays} tells whether the JVM outlives its first run. */
    private Entrance withoutLauncher(NodeOptions nodeOptions, boolean stays) {
      int own = ranks;
      Seeds cluster = seeds;
      Rendezvous fixed = rendezvous;
      if (cluster != null) {
        Secret key = requireSecret("cluster");
        return jvms ->
            new SeedClient(nodeOptions.acrossBuilds(), cluster.self(), cluster.all(), key)
                .join(own, jvms);
      } else if (fixed != null) {
        Secret key = requireSecret("join");
        return jvms -> meet(nodeOptions, own, fixed, key, stays);
      }
      Map<String, String> environment = new HashMap<>(System.getenv());
      if (secret != null) {
        environment.remove("MUSTER_SECRET_FILE");
        environment.put("MUSTER_SECRET", secret.reveal());
      }
      ScheduledProcess found = Schedulers.detect(environment).orElse(null);
      if (found == null) {
        return jvms -> alone(nodeOptions, own);
      }
      Rendezvous given =
          new Rendezvous(HostPort.parse(found.coordinator()), found.index(), found.jvms());
      return jvms ->
          found.join(() -> meet(nodeOptions, own, given, Secret.of(found.secret()), stays));
    }

    private static Node meet(
        NodeOptions nodeOptions, int ranks, Rendezvous at, Secret key, boolean stays) {
      return at.jvms() == 1
          ? alone(nodeOptions, ranks)
          : new RendezvousClient(
                  nodeOptions.acrossBuilds(), at.coordinator(), key, at.index(), at.jvms())
              .join(ranks, stays);
    }

    private static Node alone(NodeOptions nodeOptions, int ranks) {
      Node node = Node.start(nodeOptions.spec(0, ranks, Addresses.hostName(), null, null, false));
      node.begin(List.of(node.contact()));
      return node;
    }

    /** Internal: the test kit reads the choices through this. */
    @Override
    protected NodeOptions nodeOptions(Map<String, String> overrides) {
      Map<String, String> chosen = new LinkedHashMap<>();
      for (String key : System.getProperties().stringPropertyNames()) {
        if (key.startsWith("muster.")) {
          chosen.put(key, System.getProperty(key, ""));
        }
      }
      chosen.putAll(settings);
      chosen.putAll(overrides);
      Settings checked = NodeOptions.check(chosen);
      ClassLoader loader = classLoader;
      if (loader == null) {
        loader =
            Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), Muster.class.getClassLoader());
      }
      int depth = checked.count(Setting.OBJECT_DEPTH);
      boolean registeredOnly = checked.text(Setting.OBJECTS).equals("registered");
      return new NodeOptions(
          checked,
          new ObjectCodec(registrations, kryoSetups, registeredOnly, loader, depth),
          loader,
          Map.copyOf(provided));
    }

    private static int checkCount(int count, String what) {
      if (count < 1 || count > MAX_COUNT) {
        throw new IllegalArgumentException(
            "there can be 1 to %s %s, not %s".formatted(MAX_COUNT, what, count));
      }
      return count;
    }
  }
}
