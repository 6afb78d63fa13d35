import io.muster.Communicator;
import io.muster.Job;
import io.muster.MusterException;
import io.muster.Op;
import io.muster.SharedFiles;
import io.muster.Slice;
import io.muster.actors.checkpoint.FileStorage;
import io.muster.bootstrap.Muster;
import io.muster.runtime.checkpoint.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** Three ranks, each on a mount of its own. Rank 0 also looks at the server's own folder. */
public final class OnNfs {
  private static final Path SERVER = Path.of("/srv");
  private static final int HEADER_BYTES = 128;
  private static final int DOUBLES = 400_000;
  private static final AtomicInteger FAILED_CHECKS = new AtomicInteger();

  private final Communicator world;
  private final String version;
  private final Path mount;

  private interface Trial {
    /** Collective: tells whether all was right on this rank. */
    boolean run(String name, int number) throws Exception;
  }

  private OnNfs(Communicator world, String version) {
    this.world = world;
    this.version = version;
    mount = Path.of("/mnt", version, Integer.toString(world.rank()));
  }

  public static void main(String[] versions) {
    try (Job job = Muster.builder().ranks(3).start()) {
      for (String version : versions) {
        job.run(rank -> new OnNfs(rank.world(), version).checkAll());
      }
    }
    for (String version : versions) {
      boolean right = LoopOnNfs.resumesAndThenStartsAfresh(version);
      System.out.printf(
          "NFS %s: a loop that is restarted: %s%n", version, right ? "right" : "wrong");
      FAILED_CHECKS.addAndGet(right ? 0 : 1);
    }
    int failed = FAILED_CHECKS.get();
    System.out.println(failed == 0 ? "every check has passed" : failed + " checks have failed");
  }

  private void checkAll() throws Exception {
    check("writes from three clients", 20, this::writeTogether);
    check("reads by three clients together", 3, this::readTogether);
    check("reads of a file that another client has just made", 3, this::readNewFile);
    check("reads of a file that another client has just replaced", 3, this::readReplacedFile);
    check("checkpoint files that another client has just changed", 3, this::seeCheckpointFile);
    check("owners, groups and ACLs kept", 2, this::replaceFileWithAcl);
  }

  private void check(String what, int trials, Trial trial) throws Exception {
    int right = 0;
    for (int number = 0; number < trials; number++) {
      String name = "%s-%x-%d.npy".formatted(version, what.hashCode(), number);
      right += (int) world.allReduce(trial.run(name, number) ? 1 : 0, Op.MIN);
      if (world.rank() == 0) {
        Files.delete(SERVER.resolve(name));
      }
    }
    if (world.rank() == 0) {
      System.out.printf("NFS %s: %s: %d of %d right%n", version, what, right, trials);
      FAILED_CHECKS.addAndGet(right == trials ? 0 : 1);
    }
  }

  /** The length varies, and with it the place in a page at which two clients' bytes meet. */
  private boolean writeTogether(String name, int number) throws IOException {
    double[] own = new double[DOUBLES + 7 * number];
    Arrays.setAll(own, i -> 1.1 + world.rank() * own.length + i);
    SharedFiles.write(world, mount.resolve(name), Slice.of(own));
    if (!reads(name, own)) {
      return false;
    }
    ByteBuffer stored =
        ByteBuffer.wrap(Files.readAllBytes(SERVER.resolve(name))).order(ByteOrder.LITTLE_ENDIAN);
    double[] onServer = new double[own.length];
    stored.position(HEADER_BYTES).asDoubleBuffer().get(world.rank() * own.length, onServer);
    return Arrays.equals(onServer, own);
  }

  private boolean readTogether(String name, int number) {
    double[] own = new double[DOUBLES];
    Arrays.setAll(own, i -> number + world.rank() * own.length + i);
    SharedFiles.write(world, mount.resolve(name), Slice.of(own));
    double[] got = new double[DOUBLES];
    SharedFiles.read(world, mount.resolve(name), Slice.of(got));
    return Arrays.equals(got, own);
  }

  /** Every client has first learnt that there is no such file. */
  private boolean readNewFile(String name, int number) {
    boolean absent = Files.notExists(mount.resolve(name));
    writeOnRankZero(name, number);
    return reads(name, new double[] {number}) && absent;
  }

  /** The old file lives on under a second name, so a client that remembers it gets no error. */
  private boolean readReplacedFile(String name, int number) throws IOException {
    SharedFiles.write(world, mount.resolve(name), Slice.of(new double[] {-1}));
    if (world.rank() == 0) {
      Files.createLink(SERVER.resolve(name + ".old"), SERVER.resolve(name));
    }
    world.barrier();
    boolean before = reads(name, new double[] {-1});
    writeOnRankZero(name, number);
    return reads(name, new double[] {number}) && before;
  }

  /** Before each change that rank 1 makes, every client has looked at the name. */
  private boolean seeCheckpointFile(String name, int number) throws IOException {
    Storage storage = new FileStorage(mount);
    boolean right = !storage.exists(name) && !storage.list().contains(name);
    world.barrier();
    try (Storage.Output out = world.rank() == 1 ? storage.create(name) : null) {
      for (int bytes = 6; bytes <= 12; bytes += 6) {
        if (out != null) {
          out.write(new byte[6]);
          out.sync();
        }
        world.barrier();
        right &= sees(storage, name, bytes);
        world.barrier();
      }
    }
    return right;
  }

  private boolean sees(Storage storage, String name, long bytes) throws IOException {
    long size = storage.exists(name) ? storage.size(name) : -1;
    boolean listed = storage.list().contains(name);
    if (size != bytes || !listed) {
      System.out.printf(
          "client %d sees %d bytes of %d in %s; listed: %b%n",
          world.rank(), size, bytes, name, listed);
    }
    return size == bytes && listed;
  }

  /** In the second trial, the old file has no ACL but the folder hands one down. */
  private boolean replaceFileWithAcl(String name, int number) throws Exception {
    String file = SERVER.resolve(name).toString();
    String before = "";
    if (world.rank() == 0) {
      shell("echo old >%s; chown 41:42 %s; chmod 640 %s".formatted(file, file, file));
      shell(number == 0 ? "setfacl -m u:43:r,g::- " + file : "setfacl -dm u:44:r " + SERVER);
      before = shell("getfacl -pn " + file);
    }
    SharedFiles.write(world, mount.resolve(name), Slice.of(new double[1]));
    return world.rank() != 0
        || before.equals(shell("setfacl -k %s; getfacl -pn %s".formatted(SERVER, file)));
  }

  private void writeOnRankZero(String name, double value) {
    try (Communicator alone = world.split(world.rank(), 0)) {
      if (world.rank() == 0) {
        SharedFiles.write(alone, mount.resolve(name), Slice.of(new double[] {value, value, value}));
      }
    }
    world.barrier();
  }

  /** Each client reads its third by itself, since together one rank would serve a small file. */
  private boolean reads(String name, double[] expected) {
    double[] got = new double[expected.length];
    long[] shape = {(long) world.size() * got.length};
    long[] start = {(long) world.rank() * got.length};
    try (Communicator alone = world.split(world.rank(), 0)) {
      SharedFiles.read(
          alone,
          mount.resolve(name),
          Slice.of(got),
          SharedFiles.part(shape, start, new int[] {got.length}));
    } catch (MusterException e) {
      System.out.println(e.getMessage());
      return false;
    }
    return Arrays.equals(got, expected);
  }

  private static String shell(String line) throws IOException, InterruptedException {
    Process process = new ProcessBuilder("sh", "-ec", line).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes());
    if (process.waitFor() != 0) {
      throw new IOException(line + ": " + output);
    }
    return output;
  }
}
