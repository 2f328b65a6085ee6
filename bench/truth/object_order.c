/* Calls 24 small hot functions in turn. Each is an object of its own, made from this file with
 * -DHOT=N, and -DCOLD makes an object that fills the rest of a page. The old build links a cold one
 * after each hot one, so all hot code competes for one set of the instruction cache. The new one
 * links the same objects with the hot ones together. The processor decides what that gains, so the
 * time is calibrated. */
#define JOIN(a, b) a##b
#define NAME(number) JOIN(hot, number)

#if defined(HOT)
__attribute__((aligned(64))) unsigned NAME(HOT)(unsigned x)
{
    return x + HOT;
}
#elif defined(COLD)
__asm__(".text\n.balign 64\n.skip 4096 - 64");
#else
#define EIGHT(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define ALL(F) EIGHT(F, 1) EIGHT(F, 2) EIGHT(F, 3)
#define DECLARE(number) unsigned NAME(number)(unsigned x);
#define CALL(number) x = NAME(number)(x);

ALL(DECLARE)

int main(void)
{
    unsigned x = 0;
    for (int i = 0; i < 800000; i++) {
        ALL(CALL)
    }
    return x == 1;
}
#endif
