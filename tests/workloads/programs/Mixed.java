/** Compiled code that calls an interface, by way of a stub, and a method that is interpreted. */
public class Mixed {
    interface Step { int apply(int x); }

    static final Step[] STEPS = { x -> x + 1, x -> x * 3, x -> x ^ 5 };

    static int interpreted(int x) {
        int a = x, b = a + 1, c = b + a;
        return c;
    }

    static int inner(int x) {
        for (Step step : STEPS)
            x = step.apply(x);
        return interpreted(x) + 1;
    }

    static int outer(int x) {
        for (int i = 0; i < 100; i++)
            x = inner(x);
        return x;
    }

    public static void main(String[] arguments) {
        int x = 0;
        for (int i = 0; i < 60_000; i++)
            x = outer(x);
        System.out.println(x);
    }
}
