// The C++ cases. Every object from `new` has pages of its own.
#include <array>
#include <atomic>
#include <list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "stage.h"

void *operator new(size_t size)
{
	return allocate(size, 0);
}

void operator delete(void *) noexcept
{
}

void operator delete(void *, size_t) noexcept
{
}

// Makes an object whose next access faults.
template <typename T> static T *cold()
{
	return static_cast<T *>(evict(new T()));
}

// Makes an object whose first word (a vtable pointer, say) stays resident while the rest faults.
template <typename T> static T *cold_after_first_word()
{
	auto *memory = static_cast<char *>(allocate(sizeof(T), sizeof(void *)));
	T *object = new (memory) T();

	evict(memory + sizeof(void *));
	return object;
}

struct Order {
	long id;
	double price;
	int quantity;
	int side;
	long account;
	char note[40];
};

struct Named {
	long hash;
	const char *name;
};

struct Counted {
	long strong;
	long weak;
};

struct Widget : Named {
	int width;
	int height;
};

struct Texture : Named, Counted {
	long bytes;
};

// Expect: struct Widget.name
// Vague: struct Named.name
CASE const char *inherited_member(const Widget *widget)
{
	return widget->name;
}

// Expect: struct Texture.weak
// Vague: struct Counted.weak
CASE long second_base(const Texture &texture)
{
	return texture.weak;
}

INLINE void retain(Counted &counted)
{
	counted.strong++;
}

// Expect: struct Texture.strong
// Vague: struct Counted.strong
CASE void inlined_base_helper(Texture *texture)
{
	retain(*texture);
}

// Expect: struct Texture.bytes
CASE long downcast_from_second_base(Counted *counted)
{
	auto *texture = static_cast<Texture *>(counted);

	return texture->bytes;
}

struct Stream {
	long position;
	long error;
};

struct Reader : virtual Stream {
	long consumed;
};

// Where a virtual base lies depends on the complete object, so the base is an answer too.
// Expect: struct Reader.error
// Expect: struct Stream.error
CASE long virtual_base(const Reader *reader)
{
	return reader->error;
}

// Expect: struct Reader.consumed
CASE long beside_virtual_base(const Reader *reader)
{
	return reader->consumed;
}

class Source
{
      public:
	virtual ~Source() = default;
	virtual Order *front() = 0;
	virtual long virtual_method() const = 0;
};

class Feed : public Source
{
      public:
	Order *front() override
	{
		return cold<Order>();
	}

	// Expect: class Feed.backlog
	CASE long virtual_method() const override
	{
		return backlog;
	}

      private:
	long backlog = 0;
};

// Expect: struct Order.quantity
CASE int virtual_call_result(Source &source)
{
	return source.front()->quantity + 1;
}

struct Cursor {
	long step;
	Order &order;
};

// Expect: struct Order.account
CASE long reference_member(const Cursor &cursor)
{
	return cursor.order.account;
}

// Expect: struct Order.side
CASE int rvalue_reference(Order &&order)
{
	return order.side;
}

// Expect: struct Order.price
CASE double reference_to_pointer(Order *const &order)
{
	return order->price;
}

// The result goes to memory that the caller provides.
// Expect: struct Order.account
CASE Order returned_in_memory(long account)
{
	Order order;

	order.account = account;
	return order;
}

template <typename T, int N> class Ring
{
	unsigned head;
	unsigned tail;
	T slots[N];

      public:
	// Expect: class Ring<Order, 8>.slots.price
	// Vague: struct Order.price
	CASE double template_method(unsigned at) const
	{
		return slots[(head + at) % N].price;
	}
};

template <typename T> struct Node {
	Node *left, *right;
	T payload;
};

// Expect: struct Node<Counted>.payload.weak
// Vague: struct Counted.weak
template <typename T> CASE long function_template(const Node<T> *root)
{
	return root->left->right->payload.weak;
}

namespace disk
{
struct Block {
	long sector;
	long checksum;
};
} // namespace disk

namespace net
{
struct Block {
	long sequence;
	long window;
};

class Socket
{
      public:
	struct Timer {
		long armed;
		long expiry;
	};

	// Expect: struct net::Socket::Timer.expiry
	CASE long nested_class() const
	{
		return timer->expiry;
	}

      private:
	Timer *timer = cold<Timer>();
};
} // namespace net

// Expect: struct disk::Block.checksum
CASE long first_namespace(const disk::Block &block)
{
	return block.checksum;
}

// Expect: struct net::Block.window
CASE long second_namespace(const net::Block &block)
{
	return block.window;
}

// The access is in the lambda's own function.
// Expect: struct Order.quantity
CASE long captured_by_lambda(Order *order, int extra)
{
	auto total = [ order, extra ](int scale) __attribute__((noinline))
	{
		return order->quantity * scale + extra;
	};

	escape(&total);
	return total(extra);
}

// Expect: struct Order.id
CASE long vector_subscript(const std::vector<Order> &orders, size_t at)
{
	return orders[at].id;
}

// Expect: struct Order.quantity
CASE long vector_range_for(const std::vector<Order> &orders)
{
	long total = 0;

	for (const Order &order : orders)
		total += order.quantity;
	return total;
}

// Expect: struct Order.side
CASE void vector_back(std::vector<Order> &orders)
{
	orders.back().side = 1;
}

// Expect: struct Widget.height
CASE int vector_of_unique(const std::vector<std::unique_ptr<Widget>> &widgets, size_t at)
{
	return widgets[at]->height;
}

struct Book {
	long symbol;
	std::unique_ptr<Order> best;
	std::shared_ptr<Widget> view;
	std::array<Counted, 6> levels;
	std::atomic<long> version;
	std::pair<int, double> spread;
};

// Expect: struct Order.account
CASE long through_unique_ptr(const Book &book)
{
	return book.best->account;
}

// Expect: struct Widget.width
CASE int through_shared_ptr(const Book &book)
{
	return book.view->width;
}

// Expect: struct Book.levels._M_elems.weak
// Vague: struct Counted.weak
// Vague: struct std::array<Counted, 6>._M_elems.weak
CASE long std_array_member(const Book &book, size_t level)
{
	return book.levels[level].weak;
}

// Expect: struct Book.version._M_i
// Vague: struct std::atomic<long>._M_i
// Vague: struct std::__atomic_base<long>._M_i
CASE long std_atomic_member(Book &book)
{
	return book.version.fetch_add(1, std::memory_order_relaxed);
}

// Expect: struct Book.spread.second
// Vague: struct std::pair<int, double>.second
// Vague: double
CASE double structured_binding(const Book &book)
{
	const auto &[ticks, amount] = book.spread;

	return amount;
}

// Expect: struct Order.id
CASE long inside_catch(const Cursor &cursor, void (*work)())
{
	try {
		work();
	} catch (int) {
		return cursor.order.id;
	}
	return 0;
}

// The offset is known only at run time.
// Trap: struct Order.account
// Vague: long
CASE long pointer_to_member(const Order *order, long Order::*member)
{
	return order->*member;
}

// What follows the base is a member of the derived class, not another base.
// Trap: struct Widget.height
CASE int unnamed_downcast(const Named *named)
{
	return static_cast<const Widget *>(named)->height;
}

struct Customer {
	std::string name;
	std::vector<int> scores;
	std::unique_ptr<std::vector<int>> history;
};

// Expect: char, via struct Customer.name
CASE char string_member(const Customer &customer, size_t i)
{
	return customer.name.data()[i];
}

// Expect: int, via struct Customer.scores
// Vague: int
CASE int vector_member(const Customer &customer, size_t i)
{
	return customer.scores[i];
}

// Expect: int, via struct Customer.history
// Vague: int
CASE int vector_behind_pointer(const Customer &customer, size_t i)
{
	return (*customer.history)[i];
}

// Expect: int, via struct Customer.scores
// Vague: int
CASE int vector_of_caller(const std::vector<int> &scores, size_t i)
{
	return scores[i];
}

APART int pass_scores(const Customer &customer, size_t i)
{
	return vector_of_caller(customer.scores, i) + 1;
}

struct Index {
	std::remove_const<const Customer>::type **slots;
};

// Expect: struct Customer*, via struct Index.slots
CASE void pointer_to_trait(const Index &index, size_t i, Customer *customer)
{
	index.slots[i] = customer;
}

static void run_owners()
{
	Customer customer = { std::string(99, 'x'), std::vector<int>(9),
			      std::make_unique<std::vector<int>>(9) };

	evict(customer.name.data());
	keep(string_member(customer, 5));
	evict(customer.scores.data());
	keep(vector_member(customer, 5));
	evict(customer.scores.data());
	keep(pass_scores(customer, 5));
	evict(customer.history->data());
	keep(vector_behind_pointer(customer, 5));
	pointer_to_trait({ cold<Customer *>() }, 0, &customer);
}

static void run_classes()
{
	keep(inherited_member(cold<Widget>()) != nullptr);
	keep(second_base(*cold<Texture>()));
	inlined_base_helper(cold<Texture>());
	keep(downcast_from_second_base(cold<Texture>()));
	keep(virtual_base(cold_after_first_word<Reader>()));
	keep(beside_virtual_base(cold<Reader>()));
	keep(cold_after_first_word<Feed>()->virtual_method());
	keep(virtual_call_result(*new Feed));
	keep(unnamed_downcast(cold<Widget>()));
}

static void run_language()
{
	Node<Counted> left = { nullptr, cold<Node<Counted>>(), {} }, root = { &left, nullptr, {} };

	keep(reference_member({ 1, *cold<Order>() }));
	keep(rvalue_reference(static_cast<Order &&>(*cold<Order>())));
	keep(static_cast<long>(reference_to_pointer(cold<Order>())));
	escape(new (cold<Order>()) Order(returned_in_memory(3)));
	keep(static_cast<long>(cold_after_first_word<Ring<Order, 8>>()->template_method(13)));
	keep(function_template(&root));
	keep(net::Socket().nested_class());
	keep(first_namespace(*cold<disk::Block>()));
	keep(second_namespace(*cold<net::Block>()));
	keep(captured_by_lambda(cold<Order>(), 2));
	keep(inside_catch({ 1, *cold<Order>() }, [] { throw 1; }));
	keep(pointer_to_member(cold<Order>(), &Order::account));
}

struct OWN_PAGES Ticket {
	long seat;

	__attribute__((always_inline)) explicit Ticket(long number)
	{
		evict(this);
		seat = number;
	}
};

struct OWN_PAGES Receipt {
	char text[PAGE];
};

// The temporary has the stack slot that `receipt` gets later.
// Trap: struct Ticket.seat
CASE void temporary_before_local(long number)
{
	escape(&static_cast<const Ticket &>(Ticket(number)));
	Receipt receipt;

	escape(&receipt);
}

namespace
{
const unsigned weights[3 * PAGE] = { 3, 1, 4, 1, 5 };
}

// g++ describes the table by its value, and not by its address.
// Expect: unsigned int
CASE long constant_table(long i)
{
	return weights[i];
}

struct Booking {
	char notes[PAGE];
	long seats;
};

// The iterator has only a pointer to the base of the node.
// Expect: struct std::_List_node<Booking>._M_storage.seats
// Expect: struct Booking.seats
CASE long value_in_list_node(const std::list<Booking> &bookings)
{
	long seats = 0;

	for (auto at = bookings.begin(); at != bookings.end(); ++at)
		seats += at->seats;
	return seats;
}

static void run_storage()
{
	std::list<Booking> bookings(1);

	evict(&bookings.front().seats);
	keep(value_in_list_node(bookings));
	temporary_before_local(7);
	evict(&weights[PAGE]);
	keep(constant_table(PAGE));
}

static void run_containers()
{
	std::vector<Order> orders(200);
	std::vector<std::unique_ptr<Widget>> widgets(3);
	Book book{};

	evict(&orders[100].id);
	keep(vector_subscript(orders, 100));
	evict(&orders[100]);
	keep(vector_range_for(orders));
	evict(&orders.back().side);
	vector_back(orders);
	widgets[2].reset(cold<Widget>());
	keep(vector_of_unique(widgets, 2));
	book.best.reset(cold<Order>());
	keep(through_unique_ptr(book));
	book.view.reset(cold<Widget>());
	keep(through_shared_ptr(book));
	keep(std_array_member(*cold<Book>(), 4));
	keep(std_atomic_member(*cold<Book>()));
	keep(static_cast<long>(structured_binding(*cold<Book>())));
}

int main()
{
	prepare_stage();
	run_classes();
	run_language();
	run_storage();
	run_containers();
	run_owners();
	return 0;
}
