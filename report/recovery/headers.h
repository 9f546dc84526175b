/* headers: finds the struct that lies just before what a pointer leads to. See RULE_HEADER. */
#pragma once

#include "report/recovery/values.h"

struct headers {
	bool are_listed;
	conversion_vector helpers; /* those that lead to a header */
};

/* For an access that none of `facts` fits. Adds the fact about the header, if there is just one. */
void headers_add_fact(struct analysis *analysis, struct value address, struct access_shape shape,
		      struct fact_set *facts);
