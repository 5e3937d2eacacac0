/* Comes first in every program. Many devices have no doubles, so none may compile them. */
#define double doubles_are_not_allowed
#define double2 doubles_are_not_allowed
#define double3 doubles_are_not_allowed
#define double4 doubles_are_not_allowed
#define double8 doubles_are_not_allowed
#define double16 doubles_are_not_allowed
