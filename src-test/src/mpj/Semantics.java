import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import mpi.*;

/** Checks the results of MPJ Express's calls on four ranks, and prints "checked". */
public class Semantics {
  static Intracomm world;
  static int me;
  static int next;
  static int previous;

  public static void main(String[] args) throws Exception {
    String[] own = MPI.Init(args);
    world = MPI.COMM_WORLD;
    me = world.Rank();
    next = (me + 1) % 4;
    previous = (me + 3) % 4;
    expect(new String[] {"" + me, "4"}, Arrays.copyOf(args, 2));
    expect(new String[] {"word"}, own);
    messages();
    requests();
    datatypes();
    objects();
    otherTypes();
    collectives();
    userOps();
    communicators();
    requestsOutliveTheirCommunicator();
    errors();
    MPI.Finalize();
    expect(false, MPI.Initialized());
    MPI.Init(args);
    world.Barrier();
    MPI.Finalize();
    if (me == 0) {
      System.out.println("checked");
    }
    System.exit(0);
  }

  static void expect(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError("expected and got " + Arrays.deepToString(new Object[] {expected, actual}));
    }
  }

  static int[] ints(int... values) {
    return values;
  }

  static void messages() {
    int[] got = new int[4];
    Request send = world.Issend(ints(9, me, me), 1, 2, MPI.INT, next, -7);
    expect(2, world.Probe(previous, MPI.ANY_TAG).Get_count(MPI.INT));
    expect(null, world.Iprobe(previous, 1));
    Status status = world.Recv(got, 1, 3, MPI.INT, MPI.ANY_SOURCE, -7);
    send.Wait();
    expect(ints(0, previous, previous, 0), got);
    expect(ints(previous, -7, 2, 1), ints(status.source, status.tag, status.count, status.Get_count(MPI.INT2)));
    expect(MPI.PROC_NULL, world.Recv(got, 0, 1, MPI.INT, MPI.PROC_NULL, 0).source);
    world.Barrier();

    int[] large = new int[100_000];
    MPI.Buffer_attach(ByteBuffer.allocate(world.Pack_size(large.length, MPI.INT)));
    Arrays.fill(large, me);
    world.Bsend(large, 0, large.length, MPI.INT, next, 2);
    world.Recv(large, 0, large.length, MPI.INT, previous, 2);
    MPI.Buffer_detach();
    world.Sendrecv_replace(large, 0, large.length, MPI.INT, next, 3, previous, 3);
    expect(100_000L * ((me + 2) % 4), Arrays.stream(large).asLongStream().sum());
  }

  static void requests() {
    int[] out = {0};
    int[] in = {0};
    Prequest[] pair = {
      world.Send_init(out, 0, 1, MPI.INT, next, 4), world.Recv_init(in, 0, 1, MPI.INT, previous, 4)
    };
    for (int round = 0; round < 3; round++) {
      out[0] = 10 * round + me;
      Prequest.Startall(pair);
      expect(previous, Request.Waitall(pair)[1].source);
      expect(10 * round + previous, in[0]);
    }
    Request[] some = {
      MPI.REQUEST_NULL, world.Irecv(in, 0, 1, MPI.INT, me, 5), world.Irecv(out, 0, 1, MPI.INT, me, 6)
    };
    expect(null, Request.Testany(some));
    world.Send(ints(1), 0, 1, MPI.INT, me, 6);
    expect(2, Request.Waitany(some).index);
    expect(true, some[2].Is_null());
    some[1].Cancel();
    expect(true, Request.Waitsome(some)[0].Test_cancelled());
    expect(MPI.UNDEFINED, Request.Waitany(some).index);
  }

  static void datatypes() {
    Datatype column = Datatype.Vector(3, 1, 2, MPI.INT);
    Datatype bounded = Datatype.Struct(ints(1, 1, 1), ints(-1, 0, 6), new Datatype[] {MPI.LB, column, MPI.UB});
    expect(ints(3, 7, -1, 6), ints(bounded.Size(), bounded.Extent(), bounded.Lb(), bounded.Ub()));
    int[] got = new int[4];
    Datatype backwards = Datatype.Indexed(ints(1, 2), ints(3, 0), MPI.INT);
    world.Sendrecv(ints(0, 1, 2, 3, 4, 5), 1, 1, column, next, 7, got, 0, 1, backwards, previous, 7);
    expect(ints(3, 5, 0, 1), got);

    int[] data = me == 0 ? ints(1, 2, 3) : new int[3];
    world.Bcast(data, 0, 1, Datatype.Hvector(2, 2, 1, MPI.INT), 0);
    expect(ints(1, 2, 3), data);

    mpjbuf.Buffer packed = new mpjbuf.Buffer(64);
    int end = world.Pack(new double[] {me}, 0, 1, MPI.DOUBLE, packed, 0);
    end = world.Pack(new String[] {"from " + me}, 0, 1, MPI.OBJECT, packed, end);
    world.Send(packed, 0, end, MPI.PACKED, next, 8);
    mpjbuf.Buffer arrived = new mpjbuf.Buffer(64);
    world.Recv(arrived, 0, end, MPI.PACKED, previous, 8);
    double[] number = new double[1];
    String[] text = new String[1];
    world.Unpack(arrived, world.Unpack(arrived, 0, number, 0, 1, MPI.DOUBLE), text, 0, 1, MPI.OBJECT);
    expect(previous + ".0 from " + previous, number[0] + " " + text[0]);
  }

  static void objects() {
    // Both wait in a send of large objects, so the receives must advance by themselves.
    double[][] rows = new double[2][50_000];
    rows[1][0] = me;
    double[][] got = new double[3][];
    Request receive = world.Irecv(got, 1, 2, MPI.OBJECT, previous, 9);
    world.Ssend(rows, 0, 2, MPI.OBJECT, next, 9);
    expect(2, receive.Wait().Get_count(MPI.OBJECT));
    expect((double) previous, got[2][0]);

    world.Send(new String[] {"a", null, "c"}, 0, 3, MPI.OBJECT, next, 10);
    String[] words = new String[world.Probe(previous, 10).Get_count(MPI.OBJECT)];
    world.Recv(words, 0, words.length, MPI.OBJECT, previous, 10);
    expect(new String[] {"a", null, "c"}, words);

    String[] all = new String[4];
    world.Allgatherv(new String[] {"r" + me}, 0, 1, MPI.OBJECT, all, 0, ints(1, 1, 1, 1), ints(3, 2, 1, 0), MPI.OBJECT);
    expect(new String[] {"r3", "r2", "r1", "r0"}, all);
  }

  static void otherTypes() {
    world.Send(ints(1, 2, 3), 0, 3, MPI.INT, me, 13);
    for (Status probed : new Status[] {world.Probe(me, 13), world.Iprobe(me, 13)}) {
      expect(ints(12, 12, 6, 3), ints(probed.countInBytes, probed.Get_count(MPI.PACKED), probed.Get_elements(MPI.SHORT), probed.count));
      expect(ints(MPI.UNDEFINED, MPI.UNDEFINED), ints(probed.Get_count(MPI.LONG), probed.Get_count(MPI.OBJECT)));
    }
    fails("type INT came", () -> world.Recv(new Object[3], 0, 3, MPI.OBJECT, me, 13));

    world.Send(new String[] {"a"}, 0, 1, MPI.OBJECT, me, 13);
    expect(MPI.UNDEFINED, world.Probe(me, 13).Get_count(MPI.LONG));
    fails("sent objects", () -> world.Recv(new long[4], 0, 4, MPI.LONG, me, 13));
    world.Send(new String[] {"a", "b"}, 0, 2, MPI.OBJECT, me, 13);
    fails("2 elements of OBJECT came", () -> world.Recv(new Object[1], 0, 1, MPI.OBJECT, me, 13));

    world.Send(null, 0, 0, MPI.OBJECT, me, 13);
    world.Send(null, 0, 0, MPI.OBJECT, me, 13);
    world.Send(null, 0, 0, MPI.INT, me, 13);
    expect(0, world.Recv(new int[1], 0, 1, MPI.INT, me, 13).count);
    expect(0, world.Recv(new Object[1], 0, 1, MPI.OBJECT, me, 13).count);
    expect(0, world.Recv(new Object[1], 0, 1, MPI.OBJECT, me, 13).count);
    expect(null, world.Iprobe(me, 13));
  }

  static void collectives() {
    int[] all = me == 1 ? new int[8] : null;
    int[] counts = {0, 1, 2, 3};
    world.Gatherv(ints(me, me, me), 0, me, MPI.INT, all, 0, counts, ints(0, 7, 4, 0), MPI.INT, 1);
    expect(me == 1 ? ints(3, 3, 3, 0, 2, 2, 0, 1) : null, all);
    int[] two = new int[2];
    world.Scatter(all, 0, 1, MPI.INT2, two, 0, 2, MPI.INT, 1);
    expect(new int[][] {{3, 3}, {3, 0}, {2, 2}, {0, 1}}[me], two);
    int[] four = ints(me, 10 + me, 20 + me, 30 + me);
    world.Alltoall(four, 0, 1, MPI.INT, four, 0, 1, MPI.INT);
    expect(ints(10 * me, 10 * me + 1, 10 * me + 2, 10 * me + 3), four);
    world.Scan(ints(me + 1), 0, two, 1, 1, MPI.INT, MPI.PROD);
    expect(ints(1, 2, 6, 24)[me], two[1]);
    world.Reduce_scatter(ints(1, 2, 3, 4), 0, two, 0, ints(1, 1, 1, 1), MPI.INT, MPI.SUM);
    expect(4 * (me + 1), two[0]);
    double[] best = new double[2];
    world.Allreduce(new double[] {me % 2, me}, 0, best, 0, 1, MPI.DOUBLE2, MPI.MAXLOC);
    expect(new double[] {1, 1}, best);
  }

  static void userOps() {
    User_function join =
        new User_function() {
          @Override
          public void Call(Object in, int at, Object inOut, int to, int count, Datatype type) {
            ((String[]) inOut)[0] = ((String[]) in)[0] + ((String[]) inOut)[0];
          }
        };
    String[] joined = new String[1];
    world.Scan(new String[] {"" + me}, 0, joined, 0, 1, MPI.OBJECT, new Op(join, false));
    expect("0123".substring(0, me + 1), joined[0]);

    // It treats the array as one value, which goes wrong if a large array is cut into parts.
    User_function addFirstToLast =
        new User_function() {
          @Override
          public void Call(Object in, int at, Object inOut, int to, int count, Datatype type) {
            ((int[]) inOut)[count - 1] = ((int[]) in)[count - 1] + ((int[]) inOut)[0];
          }
        };
    int[] large = new int[50_000];
    large[0] = me;
    world.Allreduce(large, 0, large, 0, large.length, MPI.INT, new Op(addFirstToLast, false));
    expect(6, large[large.length - 1]);
  }

  static void communicators() {
    expect(MPI.CONGRUENT, Comm.Compare(world, (Comm) world.clone()));
    Group odd = world.Group().Range_incl(new int[][] {{3, 1, -2}});
    Intracomm created = world.Create(odd);
    expect(me % 2 == 0 ? null : (3 - me) / 2, created == null ? null : created.Rank());

    // Rank 3 takes no part in the intercommunicator.
    Intracomm side = world.Split(me == 3 ? MPI.UNDEFINED : me / 2, 0);
    if (side != null) {
      Intercomm inter = world.Create_intercomm(side, 0, me < 2 ? 2 : 0, 11);
      expect(me < 2 ? 1 : 2, inter.Remote_size());
      if (me == 1) {
        inter.Send(ints(5), 0, 1, MPI.INT, 0, 0);
      } else if (me == 2) {
        expect(1, inter.Recv(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, 0).source);
      }
      expect((me + 1) % 3, inter.Merge(me < 2).Rank());
    }

    int[] dims = new int[2];
    Cartcomm.Dims_create(4, dims);
    Cartcomm grid = world.Create_cart(dims, new boolean[] {false, true}, false);
    ShiftParms down = grid.Shift(0, 1);
    expect(me < 2 ? ints(-1, me + 2) : ints(me - 2, -1), ints(down.rank_source, down.rank_dest));
    int[] above = {-5};
    grid.Sendrecv(ints(me), 0, 1, MPI.INT, down.rank_dest, 0, above, 0, 1, MPI.INT, down.rank_source, 0);
    expect(me < 2 ? -5 : me - 2, above[0]);
    expect(ints(me / 2), grid.Sub(new boolean[] {true, false}).Get().coords);
    Graphcomm graph = world.Create_graph(ints(2, 3, 4), ints(1, 2, 0, 0), false);
    expect(me == 3 ? null : ints(1, 2), graph == null ? null : graph.Neighbours(0));
  }

  static void requestsOutliveTheirCommunicator() {
    Intracomm copy = (Intracomm) world.clone();
    Intracomm other = (Intracomm) world.clone();
    int[] got = new int[2];
    String[] word = new String[1];
    Request[] receives = {
      copy.Irecv(got, 0, 1, MPI.INT, previous, 0), copy.Irecv(word, 0, 1, MPI.OBJECT, previous, 1)
    };
    Prequest[] pair = {
      other.Recv_init(got, 1, 1, MPI.INT, previous, 0), other.Send_init(ints(me), 0, 1, MPI.INT, next, 0)
    };
    other.Free();
    // Rank 0 frees its handle before anything is sent to it.
    for (int turn = 0; turn < 2; turn++) {
      if ((me == 0) == (turn == 0)) {
        copy.Send(ints(me + 10), 0, 1, MPI.INT, next, 0);
        copy.Send(new String[] {"from " + me}, 0, 1, MPI.OBJECT, next, 1);
        copy.Free();
        copy.Free();
      }
      world.Barrier();
    }
    Prequest.Startall(pair);
    Request.Waitall(pair);
    Request.Waitall(receives);
    expect(ints(previous + 10, previous), got);
    expect("from " + previous, word[0]);
    fails("closed", () -> copy.Iprobe(me, 0));
  }

  static void errors() {
    fails("needs a double[]", () -> world.Send(new int[2], 0, 1, MPI.DOUBLE, me, 0));
    fails("which has 2", () -> world.Send(new int[2], 1, 2, MPI.INT, me, 0));
    fails("no rank -1", () -> world.Send(new int[2], 0, 1, MPI.INT, -1, 0));
    fails("are attached", () -> world.Bsend(new int[2], 0, 1, MPI.INT, me, 0));
    world.Send(new int[2], 0, 2, MPI.INT, me, 12);
    fails("2 elements of INT came", () -> world.Recv(new int[2], 0, 1, MPI.INT, me, 12));
    expect(null, world.Iprobe(me, 12));
  }

  static void fails(String words, Runnable call) {
    try {
      call.run();
    } catch (MPIException e) {
      expect(words, e.getMessage().contains(words) ? words : e.getMessage());
      return;
    }
    throw new AssertionError("no error with: " + words);
  }
}
